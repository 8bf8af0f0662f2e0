//! Filling the tables.

pub mod list;
pub mod permutations;
pub mod sponge;
mod tail;
mod text;

use std::iter::once;

use conformance_air::bus::{Bus, Class, WhichManifest};
use conformance_air::{F, Role, public};
use conformance_circuits::{Circuit, Listed, SpongeStates, Statement};
use conformance_manifest::{Manifest, counterparts};
use list::{Kept, List, Record};
use p3_field::PrimeCharacteristicRing;

use crate::Request;
pub use crate::field::Trace;

/// How often each value is looked up in each [`Class`].
pub type Letters = [[u64; 256]; Class::ALL.len()];

/// What the prover knows and the verifier does not.
pub struct Witness {
    /// One for each manifest.
    pub chains: Vec<SpongeStates>,
    /// For each manifest, its sponge, text and tail tables.
    private: Vec<Trace>,
    letters: Letters,
}

/// Hashes the manifests and fills their tables. `hashed` is called once the later root is known.
pub fn witness(
    request: &Request<'_>,
    statement: &Statement,
    hashed: impl FnOnce() + Send,
) -> Witness {
    let hash = |manifest: &Manifest, side: WhichManifest, hashed: Box<dyn FnOnce() + Send + '_>| {
        sponge::traces(manifest.scheme().hash, &manifest.encode(), Some(side), hashed)
    };
    let sponges = || {
        let earlier =
            || request.since.map(|old| hash(old, WhichManifest::Earlier, Box::new(|| ())));
        let (later, earlier) =
            rayon::join(|| hash(request.manifest, WhichManifest::Later, Box::new(hashed)), earlier);
        once(later).chain(earlier)
    };
    let fill = |list: &List<'_>| rayon::join(|| list.traces(), || list.letters());
    let lists = || lists(request, statement).iter().map(fill).collect::<Vec<_>>();
    let (sponges, lists) = rayon::join(sponges, lists);

    let mut witness = Witness { chains: Vec::new(), private: Vec::new(), letters: [[0; 256]; _] };
    for ((sponge, chain), (entries, letters)) in sponges.zip(lists) {
        witness.chains.push(chain);
        witness.private.extend(sponge.into_iter().chain(entries));
        let totals = witness.letters.as_flattened_mut();
        totals.iter_mut().zip(letters.as_flattened()).for_each(|(total, uses)| *total += uses);
    }
    witness
}

/// Each manifest's entries, with what is asked of them.
fn lists<'a>(request: &Request<'a>, statement: &Statement) -> Vec<List<'a>> {
    let list = |manifest: &'a Manifest, side: WhichManifest, listed: &[Listed]| {
        let records = manifest.entries().iter().map(Record::from);
        let mut list = List::new(manifest.scheme().layout, side, records);
        listed.iter().for_each(|listed| list.items[listed.position as usize].asked += 1);
        list
    };
    let mut later = list(request.manifest, WhichManifest::Later, &statement.disclosed);
    let Some((old, since)) = request.since.zip(statement.since.as_ref()) else {
        return vec![later];
    };
    let mut earlier = list(old, WhichManifest::Earlier, &since.broken);
    let targets = counterparts(old, request.manifest);
    for ((item, entry), target) in earlier.items.iter_mut().zip(old.entries()).zip(targets) {
        let Some(target) = target else { continue };
        let new = &request.manifest.entries()[target as usize];
        if entry.tier.is_enforced() && new.keeps(entry) {
            item.kept = Some(Kept { target, raise: new.tier as u8 - entry.tier as u8 });
            later.items[target as usize].asked += 1;
        }
    }
    vec![later, earlier]
}

impl Witness {
    /// The cells of each of the circuit's tables.
    pub fn traces(self, circuit: &Circuit) -> Vec<Trace> {
        let mut private = self.private.into_iter();
        let traces = circuit.tables.iter().filter_map(|table| {
            let Role::Public(bus) = table.role else { return private.next() };
            let mut cells = table.known.concat();
            if bus == Bus::Alphabet {
                let uses =
                    |(class, value): (Class, u8)| self.letters[class as usize][value as usize];
                cells.extend(public::letters().map(|letter| -F::new(uses(letter))));
                cells.resize(table.cells(), F::ZERO);
            }
            Some(Trace { log_height: table.log_height, cells })
        });
        traces.collect()
    }
}
