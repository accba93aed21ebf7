//! A bounded memory in the process.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;

use super::{Memory, Message};
use crate::BoxError;

/// A [`Memory`] that lasts as long as the process. Clones share their threads.
///
/// A thread that outgrows its limits loses its oldest turns, a quarter of them at a time. It keeps
/// the instructions of activated skills while they fit, and always its latest turn. When the whole
/// memory is full, the least recently updated thread is evicted.
#[derive(Clone)]
pub struct InMemory {
    max_messages: usize,
    max_thread_bytes: usize,
    max_threads: usize,
    max_bytes: usize,
    state: Arc<Mutex<State>>,
}

impl Default for InMemory {
    fn default() -> Self {
        Self {
            max_messages: 200,
            max_thread_bytes: 8 << 20,
            max_threads: 10_000,
            max_bytes: 512 << 20,
            state: Arc::default(),
        }
    }
}

impl InMemory {
    /// Limits the messages in a thread. The default is 200. A turn has two messages, plus two for
    /// each step that calls tools.
    #[must_use]
    pub fn max_messages(self, max_messages: usize) -> Self {
        Self { max_messages, ..self }
    }

    /// Limits the size of a thread. The default is 8 MiB.
    #[must_use]
    pub fn max_thread_bytes(self, max_thread_bytes: usize) -> Self {
        Self { max_thread_bytes, ..self }
    }

    /// Limits the number of threads. The default is 10,000.
    #[must_use]
    pub fn max_threads(self, max_threads: usize) -> Self {
        Self { max_threads, ..self }
    }

    /// Limits the size of all threads together. The default is 512 MiB.
    #[must_use]
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Forgets `thread`.
    pub fn forget(&self, thread: &str) {
        self.state().take(thread);
    }

    fn trim(&self, thread: &mut Thread) {
        let is_over = |thread: &Thread| {
            thread.messages.len() > self.max_messages || thread.bytes > self.max_thread_bytes
        };
        if is_over(thread) {
            // Dropping one turn at a time would change the prefix of every request, and so
            // invalidate the provider's cache.
            let at_most = thread.turns.len() - thread.turns.len() / 4;
            while thread.turns.len() > 1 && (thread.turns.len() > at_most || is_over(thread)) {
                thread.drop_oldest_turn();
            }
        }
        while thread.bytes > self.max_thread_bytes || thread.pinned.len() > self.max_messages {
            let Some(oldest) = thread.pinned.pop_front() else { break };
            thread.bytes -= oldest.size();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Memory for InMemory {
    async fn load(&self, thread: &str) -> Result<Vec<Message>, BoxError> {
        let all = |thread: &Thread| thread.pinned.iter().chain(&thread.messages).cloned().collect();
        Ok(self.state().threads.get(thread).map(all).unwrap_or_default())
    }

    async fn append(&self, name: &str, turn: Vec<Message>) -> Result<(), BoxError> {
        let bytes = turn.iter().map(Message::size).sum();
        let mut state = self.state();
        let mut thread = state.take(name).unwrap_or_default();
        thread.turns.push_back((turn.len(), bytes));
        thread.messages.extend(turn);
        thread.bytes += bytes;
        self.trim(&mut thread);
        while state.threads.len() >= self.max_threads || state.bytes + thread.bytes > self.max_bytes
        {
            let Some((_, oldest)) = state.by_age.pop_first() else { break };
            state.take(&oldest);
        }
        state.put(name, thread);
        Ok(())
    }
}

impl fmt::Debug for InMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InMemory")
            .field("threads", &self.state().threads.len())
            .finish_non_exhaustive()
    }
}

#[derive(Default)]
struct State {
    threads: HashMap<Arc<str>, Thread>,
    by_age: BTreeMap<u64, Arc<str>>,
    clock: u64,
    bytes: usize,
}

impl State {
    fn take(&mut self, name: &str) -> Option<Thread> {
        let thread = self.threads.remove(name)?;
        self.by_age.remove(&thread.added_at);
        self.bytes -= thread.bytes;
        Some(thread)
    }

    fn put(&mut self, name: &str, mut thread: Thread) {
        let name = Arc::<str>::from(name);
        self.clock += 1;
        thread.added_at = self.clock;
        self.bytes += thread.bytes;
        self.by_age.insert(self.clock, name.clone());
        self.threads.insert(name, thread);
    }
}

#[derive(Default)]
struct Thread {
    /// The pins saved from dropped turns, one for each key.
    pinned: VecDeque<Message>,
    messages: VecDeque<Message>,
    /// The number of messages, and of bytes, in each turn.
    turns: VecDeque<(usize, usize)>,
    /// The size of `pinned` and `messages` together.
    bytes: usize,
    added_at: u64,
}

impl Thread {
    fn drop_oldest_turn(&mut self) {
        let (count, bytes) = self.turns.pop_front().unwrap_or_default();
        self.bytes -= bytes;
        for saved in self.messages.drain(..count).flat_map(|message| message.pinned()) {
            let key = |message: &Message| message.pins().next().map(|(key, _)| Arc::clone(key));
            let earlier = self.pinned.iter().position(|earlier| key(earlier) == key(&saved));
            self.bytes -=
                earlier.and_then(|at| self.pinned.remove(at)).map_or(0, |earlier| earlier.size());
            self.bytes += saved.size();
            self.pinned.push_back(saved);
        }
    }
}
