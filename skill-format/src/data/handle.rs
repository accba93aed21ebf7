//! A pointer that is a plain reference for embedded data, and reference-counted for loaded data.

use std::ops::Deref;
use std::sync::Arc;

/// Points to data that is in the binary, or that was read at run time.
#[derive(Debug)]
pub enum Handle<T: ?Sized + 'static> {
    /// In the binary.
    Static(&'static T),
    /// On the heap.
    Shared(Arc<T>),
}

impl<T> Handle<T> {
    /// The data, if it is on the heap and nothing else points to it.
    pub fn get_mut(&mut self) -> Option<&mut T> {
        match self {
            Self::Static(_) => None,
            Self::Shared(data) => Arc::get_mut(data),
        }
    }
}

impl<T: ?Sized> Clone for Handle<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Static(data) => Self::Static(data),
            Self::Shared(data) => Self::Shared(Arc::clone(data)),
        }
    }
}

impl<T: ?Sized> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Static(data) => data,
            Self::Shared(data) => data,
        }
    }
}
