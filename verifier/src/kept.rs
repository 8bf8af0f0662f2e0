//! Whether the entries that a client uses were kept.

use alloc::boxed::Box;
use alloc::collections::BinaryHeap;

use crate::verified::Earlier;
use crate::{Counts, Entry, Kind, Query, Tier, Unmet, Verified};

impl Verified {
    /// Requires that each query matches an enforced entry of the earlier release, and that all such
    /// entries were kept.
    ///
    /// Two manifests always settle this. A proof does not show the earlier release's entries, so it
    /// can say yes only where its counts show that a disclosed match is not new. A client that
    /// knows its entries were enforced calls [`require_unbroken`](Self::require_unbroken).
    pub fn require_kept(&self, queries: &[Query]) -> Result<(), Unmet> {
        self.require_unbroken(queries)?;
        let earlier = self.earlier.as_ref().ok_or(Unmet::StabilityUnchecked)?;
        let newcomers = Kind::ALL.map(|kind| self.most_newcomers(earlier, kind));
        for query in queries {
            let is_enforced = |entry: &&Entry| entry.tier.is_enforced();
            if let Some(whole) = &earlier.whole {
                let found = whole.known(query).0.find(is_enforced);
                found.ok_or_else(|| Unmet::NotEnforced(query.clone()))?;
            } else {
                // Among more enforced matches than there can be newcomers, one is an earlier entry
                // that was kept.
                let shown = Counts::of(self.excerpt.known(query).0);
                if Kind::ALL
                    .into_iter()
                    .all(|kind| enforced(&shown, kind) <= newcomers[kind as usize])
                {
                    return Err(Unmet::NotShownEnforced(query.clone()));
                }
            }
        }
        Ok(())
    }

    /// Requires that no enforced entry of the earlier release that matches a query is among the
    /// breaks.
    ///
    /// This also holds for a key that the earlier release did not have, or had at alpha or beta.
    /// Use it for keys that you know were enforced, and [`require_kept`](Self::require_kept)
    /// otherwise.
    pub fn require_unbroken(&self, queries: &[Query]) -> Result<(), Unmet> {
        let broken = self.earlier.as_ref().and_then(|earlier| earlier.broken.as_ref());
        // Entries order by key first. A heap sorts in far less code than a slice does, and a
        // browser downloads this.
        let heap: BinaryHeap<&Entry> = broken.ok_or(Unmet::StabilityUnchecked)?.iter().collect();
        let by_key = heap.into_sorted_vec();
        let Some(&entry) =
            queries.iter().find_map(|query| by_key[query.matches_in(&by_key)].first())
        else {
            return Ok(());
        };
        let entry = Box::new(entry.clone());
        Err(if self.compared_manifests() {
            Unmet::Broken(entry)
        } else {
            Unmet::NotShownKept(entry)
        })
    }

    /// The most enforced entries of one kind that this release can have besides those kept from the
    /// earlier one.
    fn most_newcomers(&self, earlier: &Earlier, kind: Kind) -> u64 {
        let listed = Counts::of(earlier.broken.iter().flatten()).kind(kind);
        let least_kept = enforced(&earlier.counts, kind).saturating_sub(listed);
        enforced(&self.counts(), kind).saturating_sub(least_kept)
    }
}

fn enforced(counts: &Counts, kind: Kind) -> u64 {
    let tiers = Tier::ALL.into_iter().filter(|tier| tier.is_enforced());
    tiers.map(|tier| u64::from(counts.0[kind as usize][tier as usize])).sum()
}
