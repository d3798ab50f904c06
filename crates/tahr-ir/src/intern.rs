//! The process-wide tables behind types, attributes, affine expressions and names.
//!
//! A table is sharded, so that threads rarely meet, and append-only, so that a handle is a plain `'static`
//! reference: reading one takes no lock and no context. Addresses depend on scheduling, so handles have no order.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 16;

pub(crate) struct Interner<T: ?Sized + 'static>([Mutex<HashTable<&'static T>>; SHARDS]);

impl<T: ?Sized + Hash + Eq> Interner<T> {
    pub(crate) const fn new() -> Self {
        Self([const { Mutex::new(HashTable::new()) }; SHARDS])
    }

    fn find_or_store<K: std::borrow::Borrow<T>>(&self, key: K, store: impl FnOnce(K) -> Box<T>) -> &'static T {
        let hash = FxBuildHasher.hash_one(key.borrow());
        let mut shard = self.0[(hash >> 40) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = shard.find(hash, |stored| **stored == *key.borrow()) {
            return found;
        }
        let stored: &'static T = Box::leak(store(key));
        shard.insert_unique(hash, stored, |stored| FxBuildHasher.hash_one(*stored));
        stored
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub(crate) fn intern(&self, value: T) -> &'static T {
        self.find_or_store(value, Box::new)
    }
}

/// Returns the one permanent copy of `text`.
pub fn intern(text: &str) -> &'static str {
    static STRINGS: Interner<str> = Interner::new();
    STRINGS.find_or_store(text, Box::from)
}

/// Gives a handle around an interned reference its identity: comparison and hashing by address.
macro_rules! compare_by_address {
    ($handle:ty) => {
        impl PartialEq for $handle {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0)
            }
        }

        impl Eq for $handle {}

        impl std::hash::Hash for $handle {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self.0, state);
            }
        }
    };
}
pub(crate) use compare_by_address;

/// Runs `body` on a fresh stack segment if little stack is left. Wrap every recursion whose depth the input decides.
pub fn with_stack<R>(body: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, body)
}
