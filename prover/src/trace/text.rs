//! The text table.

use std::cmp::Ordering;

use conformance_air::F;
use conformance_air::text::{Columns, HEADER_BYTES};
use p3_field::PrimeCharacteristicRing;

use super::Trace;
use super::list::{Chunk, Item, List, is_long, set_bytes, set_ones, set_place};

pub fn traces(list: &List<'_>) -> Vec<Trace> {
    let c = Columns::new(list.layout, list.side);
    let chunks = (0..)
        .zip(&list.items)
        .flat_map(|(entry, item)| (0..item.depth as u32).map(move |depth| (entry, depth)));
    let rows: Vec<(u32, u32)> = chunks.collect();
    Trace::from_rows(rows.len(), c.names.len(), |index, row| {
        fill(list, &c, rows[index].0 as usize, rows[index].1 as usize, row)
    })
}

fn fill(list: &List<'_>, c: &Columns, entry: usize, depth: usize, row: &mut [F]) {
    let Item { record, difference, asked, kept, .. } = &list.items[entry];
    let Chunk { bytes, in_scenario, part, offset } = record.chunk(depth);
    let (opens, long) = (offset == 0, offset == 0 && is_long(part));
    row[c.active] = F::ONE;
    row[c.entry] = F::from_usize(entry);
    row[c.depth] = F::from_usize(depth);
    row[c.kind] = F::new(record.kind());
    row[c.in_scenario] = F::from_bool(in_scenario);
    row[c.opens] = F::from_bool(opens);
    row[c.long] = F::from_bool(long);
    row[c.remaining] = F::from_usize(part.len() - offset);
    set_bytes(row, &c.bytes, bytes);
    set_ones(row, &c.fives, bytes.len() / 5);
    set_ones(row, &c.ones, bytes.len() % 5);

    let position = list.text_position(entry, in_scenario) + offset;
    set_place(row, &c.place, position - c.header.map_or(0, |_| HEADER_BYTES));
    if let Some(header) = c.header.filter(|_| opens) {
        let (kind, length) = (if in_scenario { 0 } else { record.kind() as u8 }, part.len() as u8);
        set_bytes(row, &header, &if long { [kind, length, 1] } else { [0, kind, length] });
    }

    row[c.gap] = difference.gap;
    let tied = match depth.cmp(&difference.depth) {
        Ordering::Less => c.tied.len(),
        Ordering::Equal => difference.digit + 1,
        Ordering::Greater => 0,
    };
    set_ones(row, &c.tied, tied);
    if tied > 0 {
        let [first, second, third] = c.previous;
        let columns = [first, second, third, c.previous_kind];
        columns
            .into_iter()
            .zip(list.previous(entry, depth))
            .for_each(|(column, digit)| row[column] = F::new(digit));
    }

    let compared =
        list.items.get(entry + 1).is_some_and(|next| !next.leads && depth <= next.difference.depth);
    row[c.used] = F::from_u8(asked + u8::from(compared));
    if let Some(([flag, target], kept)) = c.kept.zip(*kept) {
        row[flag] = F::ONE;
        row[target] = F::from_u32(kept.target);
    }
}
