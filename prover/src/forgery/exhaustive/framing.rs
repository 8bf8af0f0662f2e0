//! Every chain of text rows from an entry's start to its tail hashes a well-formed key, and no key
//! has two chains.

use std::collections::{BTreeMap, BTreeSet};

use conformance_air::F;
use conformance_air::bus::{Step, TAIL_STAGE};
use conformance_air::tail::TAIL_BYTES;
use conformance_air::text::CHUNK_BYTES;
use conformance_hemera::sponge::WORD_BYTES;
use conformance_manifest::{
    HashVersion, Layout, MAX_NAME_BYTES, MAX_SCENARIO_BYTES, MIN_NAME_BYTES, Manifest,
};
use p3_field::{PrimeCharacteristicRing, PrimeField64};

use super::row::{Framing, TextTable};
use crate::forgery::is_full_run;

/// The stage, the remaining bytes and the kind: what a step carries that bears on framing.
type State = [u64; 3];

const START: State = [0; 3];

fn state(step: &Step<F>) -> State {
    [step.stage, step.remaining, step.kind].map(|field| field.as_canonical_u64())
}

/// Whether a tail row, or the first row of an entry, can take this step.
fn ends_a_key(state: &State) -> bool {
    matches!(*state, [TAIL_STAGE, 0, 0 | 1] | START)
}

/// A valid row, which leads from one state to another.
struct Link {
    cells: Vec<F>,
    to: State,
    in_scenario: bool,
    length: usize,
    /// How far the position in the step that it takes lies past its own place.
    offset: F,
}

/// Every framing in a range that overshoots the valid ones on both sides.
fn framings() -> Vec<Framing> {
    let (flags, kinds, remainders) =
        if is_full_run() { (0..3, -1..4, -20..300) } else { (0..2, 0..3, -1..258) };
    let mut all = Vec::new();
    for in_scenario in flags.clone() {
        for (opens, long) in
            flags.clone().flat_map(|opens| flags.clone().map(move |long| (opens, long)))
        {
            for kind in kinds.clone() {
                all.extend(remainders.clone().map(|remaining| Framing {
                    in_scenario,
                    opens,
                    long,
                    kind,
                    remaining,
                }));
            }
        }
    }
    all
}

/// The valid rows by the state that they take, less those from which no key can be finished.
fn links(table: &TextTable) -> BTreeMap<State, Vec<Link>> {
    let mut links: BTreeMap<State, Vec<Link>> = BTreeMap::new();
    for framing in framings() {
        for length in 0..=CHUNK_BYTES {
            let cells = table.row(framing, &[b'a'; CHUNK_BYTES][..length]);
            let Some(sent) = table.judge(&cells) else { continue };
            let (in_scenario, offset) = (framing.in_scenario == 1, sent.taken.position);
            let link = Link { cells, to: state(&sent.given), in_scenario, length, offset };
            links.entry(state(&sent.taken)).or_default().push(link);
        }
    }

    let mut finishable = BTreeSet::new();
    let leads_on = |link: &Link, finishable: &BTreeSet<State>| {
        ends_a_key(&link.to) || finishable.contains(&link.to)
    };
    loop {
        let known = finishable.len();
        for (&state, links) in &links {
            if links.iter().any(|link| leads_on(link, &finishable)) {
                finishable.insert(state);
            }
        }
        if finishable.len() == known {
            break;
        }
    }
    links.values_mut().for_each(|links| links.retain(|link| leads_on(link, &finishable)));
    links
}

/// The first rows of the only entry of a manifest.
#[derive(Clone)]
struct Spelling {
    state: State,
    position: usize,
    words: Vec<F>,
    /// The bytes of the name and of the scenario that the rows have checked.
    lengths: [usize; 2],
}

impl Spelling {
    /// The chain with one more row, which stands at the only place that lets it take the step.
    fn then(&self, table: &TextTable, link: &Link) -> Self {
        let place = (F::from_usize(self.position) - link.offset).as_canonical_u64() as usize;
        let mut cells = link.cells.clone();
        cells[table.columns.place.word] = F::from_usize(place / WORD_BYTES);
        table.columns.place.shift[..place % WORD_BYTES]
            .iter()
            .for_each(|&column| cells[column] = F::ONE);
        let sent = table.judge(&cells).unwrap();
        assert_eq!(sent.taken.position, F::from_usize(self.position));

        let mut next = Self {
            state: link.to,
            position: sent.given.position.as_canonical_u64() as usize,
            ..self.clone()
        };
        next.lengths[usize::from(link.in_scenario)] += link.length;
        for (index, value) in sent.words {
            next.words[index.as_canonical_u64() as usize] += value;
        }
        next
    }

    /// Requires that the hashed bytes decode to a key of the kind and lengths that the rows
    /// checked.
    fn assert_well_formed(&self, layout: Layout) {
        assert_eq!(self.state[0], TAIL_STAGE, "an entry has no tail");
        let mut bytes = Vec::new();
        for word in &self.words {
            let [word @ .., excess] = word.as_canonical_u64().to_le_bytes();
            assert_eq!(excess, 0, "a word spills into the next");
            bytes.extend(word);
        }
        let (header, rest) = (&bytes[..layout.header_len(1)], &bytes[self.position..]);
        assert!(header.iter().chain(rest).all(|&byte| byte == 0), "a row writes outside its key");
        bytes.truncate(self.position);
        bytes.extend([0; TAIL_BYTES]);
        // The header, where there is one, is the count of entries.
        bytes[..layout.header_len(1)].fill(1);

        let manifest = Manifest::decode(HashVersion::default(), &bytes).unwrap();
        let [entry] = manifest.entries() else { panic!("the rows of one entry spell several") };
        assert_eq!((manifest.scheme().layout, entry.key.kind() as u64), (layout, self.state[2]));
        assert_eq!(
            [entry.key.name().len(), entry.key.scenario().map_or(0, <[u8]>::len)],
            self.lengths
        );
    }
}

#[test]
fn the_chains_of_text_rows_are_exactly_the_well_formed_keys() {
    /// More than the longest key and the four words that its last row reaches.
    const WORDS: usize = 80;
    for layout in Layout::ALL {
        let table = TextTable::new(layout);
        let (links, mut spelled) = (links(&table), BTreeSet::new());
        let empty = Spelling {
            state: START,
            position: layout.header_len(1),
            words: F::zero_vec(WORDS),
            lengths: [0; 2],
        };
        let mut unfinished = vec![empty];
        while let Some(chain) = unfinished.pop() {
            for longer in links[&chain.state].iter().map(|link| chain.then(&table, link)) {
                if ends_a_key(&longer.state) {
                    longer.assert_well_formed(layout);
                    assert!(
                        spelled.insert(longer.lengths),
                        "{layout}: two chains spell {:?}",
                        longer.lengths
                    );
                } else {
                    unfinished.push(longer);
                }
            }
        }
        // A name of any length has no scenario, or one of any length.
        assert_eq!(
            spelled.len(),
            (MIN_NAME_BYTES..=MAX_NAME_BYTES).count() * (1 + MAX_SCENARIO_BYTES)
        );
        println!(
            "{layout}: {} rows tried, {} chains",
            framings().len() * (CHUNK_BYTES + 1),
            spelled.len()
        );
    }
}
