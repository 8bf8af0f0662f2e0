//! One row of the text table, judged by the real constraints and the real alphabet.

use std::collections::HashSet;

use conformance_air::bus::{Bus, Step, WhichManifest};
use conformance_air::text::{self, Columns};
use conformance_air::{Air, F, Input, public};
use conformance_manifest::Layout;
use p3_field::PrimeCharacteristicRing;

/// What a row says of its place in a key. None of it need make sense.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    pub in_scenario: i64,
    pub opens: i64,
    pub long: i64,
    pub kind: i64,
    pub remaining: i64,
}

/// What a valid row puts on the buses.
pub struct Sent {
    pub taken: Step<F>,
    pub given: Step<F>,
    /// The index of a hashed word, and what the row adds to it.
    pub words: Vec<(F, F)>,
    /// The piece that the row answers lookups for: its entry, depth, kind and limbs.
    pub offered: Vec<F>,
    /// The piece of the key before that it looks up, if it is tied.
    pub asked: Option<Vec<F>>,
}

pub struct TextTable {
    pub columns: Columns,
    air: Air,
    letters: HashSet<[F; 2]>,
}

impl TextTable {
    pub fn new(layout: Layout) -> Self {
        let letters =
            public::letters().map(|(class, value)| [class as u8, value].map(F::from_u8)).collect();
        Self {
            columns: Columns::new(layout, WhichManifest::Later),
            air: text::air(layout, WhichManifest::Later),
            letters,
        }
    }

    fn evaluate(&self, cells: &[F]) -> Vec<F> {
        self.air.evaluate(|input| match input {
            Input::Constant(value) => value,
            Input::Cell(column) => cells[column],
            other => panic!("a text row reads {other:?}"),
        })
    }

    /// An active row that holds `chunk`, with the only header that its framing allows.
    pub fn row(
        &self,
        Framing { in_scenario, opens, long, kind, remaining }: Framing,
        chunk: &[u8],
    ) -> Vec<F> {
        let (columns, mut cells) = (&self.columns, F::zero_vec(self.air.columns.len()));
        let framing = [
            columns.active,
            columns.in_scenario,
            columns.opens,
            columns.long,
            columns.kind,
            columns.remaining,
        ];
        for (column, value) in
            framing.into_iter().zip([1, in_scenario, opens, long, kind, remaining])
        {
            cells[column] = F::from_i64(value);
        }
        for (&column, &byte) in columns.bytes.iter().zip(chunk) {
            cells[column] = F::from_u8(byte);
        }
        for &column in
            columns.fives[..chunk.len() / 5].iter().chain(&columns.ones[..chunk.len() % 5])
        {
            cells[column] = F::ONE;
        }
        if let Some(header) = columns.header {
            // Each of these constraints is a header cell, still zero, less the value that it must
            // have.
            let values = self.evaluate(&cells);
            let constraints = self
                .air
                .constraints
                .iter()
                .filter(|it| it.name == "a header spells the kind and length");
            for (column, constraint) in header.into_iter().zip(constraints) {
                cells[column] = -values[constraint.value];
            }
        }
        cells
    }

    /// What the row sends, or `None` if it breaks a constraint or looks up a letter that is not in
    /// the alphabet.
    pub fn judge(&self, cells: &[F]) -> Option<Sent> {
        let values = self.evaluate(cells);
        if self.air.constraints.iter().any(|constraint| values[constraint.value] != F::ZERO) {
            return None;
        }
        let (mut taken, mut given, mut offered, mut asked, mut words) =
            (None, None, None, None, Vec::new());
        for lookup in &self.air.lookups {
            let (field, count) =
                (|index: usize| values[lookup.fields[index]], values[lookup.count]);
            let fields = || (0..lookup.fields.len()).map(field).collect();
            match lookup.bus {
                Bus::Alphabet
                    if count == F::ZERO || self.letters.contains(&[field(0), field(1)]) => {}
                Bus::Alphabet => return None,
                Bus::Word(_) => words.push((field(0), count)),
                Bus::Step(_) if count == F::ONE => given = Some(step(field)),
                Bus::Step(_) => taken = Some(step(field)),
                Bus::Piece(_) if lookup.bounded => asked = (count != F::ZERO).then(fields),
                Bus::Piece(_) => offered = Some(fields()),
                other => panic!("a text row uses {other:?}"),
            }
        }
        Some(Sent {
            taken: taken.unwrap(),
            given: given.unwrap(),
            words,
            offered: offered.unwrap(),
            asked,
        })
    }
}

fn step(field: impl Fn(usize) -> F) -> Step<F> {
    let [position, entry, depth, stage, remaining, kind, tied, gap, kept, target] =
        std::array::from_fn(field);
    Step { position, entry, depth, stage, remaining, kind, tied, gap, kept, target }
}
