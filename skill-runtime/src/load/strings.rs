//! Arguments that are one string or several.

/// One string, or a list of them: `"a"`, `["a", "b"]`, a `Vec` or a slice. A [`Code`](crate::Code)
/// counts as its name.
#[derive(Clone, Debug)]
pub struct Strings(pub(super) Vec<String>);

impl From<&str> for Strings {
    fn from(one: &str) -> Self {
        Self::from([one])
    }
}

impl From<crate::Code> for Strings {
    fn from(one: crate::Code) -> Self {
        Self::from([one])
    }
}

impl From<String> for Strings {
    fn from(one: String) -> Self {
        Self(vec![one])
    }
}

impl<S: AsRef<str>> From<&[S]> for Strings {
    fn from(list: &[S]) -> Self {
        Self(list.iter().map(|item| item.as_ref().to_owned()).collect())
    }
}

impl<S: AsRef<str>, const N: usize> From<[S; N]> for Strings {
    fn from(list: [S; N]) -> Self {
        list.as_slice().into()
    }
}

impl<S: AsRef<str>, const N: usize> From<&[S; N]> for Strings {
    fn from(list: &[S; N]) -> Self {
        list.as_slice().into()
    }
}

impl<S: AsRef<str>> From<&Vec<S>> for Strings {
    fn from(list: &Vec<S>) -> Self {
        list.as_slice().into()
    }
}

impl<S: AsRef<str>> From<Vec<S>> for Strings {
    fn from(list: Vec<S>) -> Self {
        list.as_slice().into()
    }
}
