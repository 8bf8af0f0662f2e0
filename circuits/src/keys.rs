//! The engine's verifying keys, each made once in a process.

use alloc::boxed::Box;
use alloc::vec::Vec;

use conformance_air::{Role, Table};
use once_cell::race::OnceBox;
use p3_blake3::Blake3;
use p3_multi_stark::VerifyingKey;

use crate::engine::{Challenger, Config, Transcript};

/// All that a key records of a table: its role, its two degrees and its number of constraints.
type Profile = (Role, [usize; 3]);

/// A list that only grows. It is short, since a key depends on the tables' roles and not on their heights.
struct Link {
    profiles: Vec<Profile>,
    key: VerifyingKey<Config>,
    next: OnceBox<Link>,
}

pub(crate) fn verifying_key(config: &Config, tables: &[Table]) -> &'static VerifyingKey<Config> {
    static FIRST: OnceBox<Link> = OnceBox::new();
    let profile = |Table { role, air, .. }: &Table| {
        (*role, [air.constraint_degree(), air.lookup_degree(), air.constraints.len()])
    };
    let profiles: Vec<Profile> = tables.iter().map(profile).collect();
    let mut slot = &FIRST;
    loop {
        let link = slot.get_or_init(|| {
            let mut unused = Challenger::new(Transcript::new(Vec::new(), Blake3));
            let (_, key) = p3_multi_stark::setup(config, &tables.iter().collect::<Vec<_>>(), &mut unused)
                .expect("setup fails only in committing preprocessed columns, and no table has any");
            Box::new(Link { profiles: profiles.clone(), key, next: OnceBox::new() })
        });
        if link.profiles == profiles {
            return &link.key;
        }
        slot = &link.next;
    }
}
