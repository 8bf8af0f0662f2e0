//! The tail table.

use conformance_air::F;
use conformance_air::tail::Columns;
use conformance_manifest::Tier;
use p3_field::PrimeCharacteristicRing;

use super::Trace;
use super::list::{List, set_bytes, set_place};

pub fn traces(list: &List<'_>) -> Vec<Trace> {
    let c = Columns::new(list.side);
    Trace::from_rows(list.items.len(), c.names.len(), |entry, row| {
        let item = &list.items[entry];
        row[c.active] = F::ONE;
        row[c.entry] = F::from_usize(entry);
        row[c.depth] = F::from_usize(item.depth);
        row[c.kind] = F::new(item.record.kind());
        row[c.tier] = F::from_u8(item.record.tier);
        row[c.used] = F::from_u8(item.asked);
        set_place(row, &c.place, list.tail_position(entry));
        set_bytes(row, &c.fingerprint, item.record.fingerprint);
        set_bytes(row, &c.gap, &item.gap_bytes());
        let Some(fate) = c.fate else { return };
        row[fate.enforced] =
            F::from_bool(Tier::from_byte(item.record.tier).is_some_and(Tier::is_enforced));
        if let Some(kept) = item.kept {
            row[fate.kept] = F::ONE;
            row[fate.target] = F::from_u32(kept.target);
            row[fate.raise] = F::from_u8(kept.raise);
        }
    })
}
