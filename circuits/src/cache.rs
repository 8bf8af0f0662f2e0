//! What is made once in a process: each role's constraints, and the engine's verifying keys.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use conformance_air::{Air, Role, Table};
use once_cell::race::OnceBox;
use p3_blake3::Blake3;
use p3_multi_stark::VerifyingKey;

use crate::engine::{Challenger, Config, Transcript};

/// A list that only grows. Each is short, since no key here depends on a table's height or
/// contents.
struct Cache<K, V>(OnceBox<(K, V, Self)>);

impl<K: Clone + PartialEq, V> Cache<K, V> {
    const fn new() -> Self {
        Self(OnceBox::new())
    }

    fn get(&self, key: &K, make: impl Fn() -> V) -> &V {
        let mut rest = self;
        loop {
            match rest.0.get_or_init(|| Box::new((key.clone(), make(), Self::new()))) {
                (known, value, _) if known == key => return value,
                (_, _, next) => rest = next,
            }
        }
    }
}

pub(crate) fn air(role: Role, make: impl Fn() -> Air) -> Arc<Air> {
    static AIRS: Cache<Role, Arc<Air>> = Cache::new();
    AIRS.get(&role, || Arc::new(make())).clone()
}

pub(crate) fn verifying_key(config: &Config, tables: &[Table]) -> &'static VerifyingKey<Config> {
    /// All that a key records of a table: its two degrees and its number of constraints.
    type Profile = (Role, [usize; 3]);
    static KEYS: Cache<Vec<Profile>, VerifyingKey<Config>> = Cache::new();
    let profile = |Table { role, air, .. }: &Table| {
        (*role, [air.constraint_degree(), air.lookup_degree(), air.constraints.len()])
    };
    KEYS.get(&tables.iter().map(profile).collect(), || {
        let mut unused = Challenger::new(Transcript::new(Vec::new(), Blake3));
        let keys = p3_multi_stark::setup(config, &tables.iter().collect::<Vec<_>>(), &mut unused);
        keys.expect("setup fails only in committing preprocessed columns, and no table has any").1
    })
}
