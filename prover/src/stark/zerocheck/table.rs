//! One table's term of the zerocheck's sum, from round to round.
//!
//! A table of 2^k rows depends only on the last k variables. In the rounds before those, which
//! belong to taller tables or to the lookups, its term is a constant.

use conformance_air::Table;
use conformance_circuits::engine::EF;
use p3_field::PrimeCharacteristicRing;

use super::cells::Reader;
use super::polynomial::{LinearForm, Polynomial};
use super::round::{Pairs, Round, SUMS};
use super::sevenths;
use crate::field::{Ext, SplitEq, Trace, Vector, kernel, parallel};
use crate::stark::evaluator::{Evaluator, TILE_ROWS, tile_len};
use crate::stark::rows::{Rows, at_one};

/// The variables that are bound before a table's rows are stored.
///
/// Until then, each round evaluates every linear form from the cells again. That is cheap beside
/// seventh powers, but is most of the work in a table without them. A short table is stored whole.
fn bound_before_storing(polynomial: &Polynomial, log_height: usize) -> usize {
    match log_height {
        _ if 1 << log_height < 8 * TILE_ROWS => 0,
        _ if polynomial.sevenths.is_empty() => 1,
        _ => 2,
    }
}

/// The extension field values that a table stores.
pub fn stored_values(polynomial: &Polynomial, log_height: usize) -> usize {
    polynomial.width() << (log_height - bound_before_storing(polynomial, log_height))
}

pub struct Term<'a, V> {
    polynomial: Polynomial,
    evaluator: Evaluator<'a>,
    /// The values of a row of the extension field.
    columns: Vec<LinearForm>,
    /// The last coordinates of the zerocheck's point, one for each of the table's variables.
    point: &'a [EF],
    /// The challenges of its variables so far.
    bound: Vec<EF>,
    rows: Rows<'a, V>,
    /// Its polynomial in the round that binds its next variable.
    round: Round,
}

impl<'a, V: Vector> Term<'a, V> {
    /// `room` holds [`stored_values`].
    pub fn new(
        table: &'a Table,
        trace: &'a Trace,
        polynomial: Polynomial,
        point: &'a [EF],
        room: &'a mut [Ext<V>],
    ) -> Self {
        let evaluator = Evaluator::new(table, trace, polynomial.atoms());
        let point = &point[point.len() - table.log_height..];
        let round = first_round::<V>(&polynomial, &evaluator, point);

        let rooted =
            |&(weight, atom): &(EF, usize)| LinearForm::multiple(sevenths::root(weight), atom);
        let mut columns: Vec<LinearForm> = parallel::map(polynomial.sevenths.iter(), 16, rooted);
        columns.extend(polynomial.factors.iter().map(|&atom| LinearForm::multiple(EF::ONE, atom)));
        columns.extend_from_slice(&polynomial.forms);
        let rows = Rows::packed(room, columns.len());
        Self { polynomial, evaluator, columns, point, bound: Vec::new(), rows, round }
    }

    /// Its polynomial in the round with `variables` variables left, without the factor eq.
    pub fn at(&self, variables: usize, x: EF) -> EF {
        if variables <= self.point.len() {
            return self.round.at(x);
        }
        let at_zero = self.round.at(EF::ZERO);
        at_zero + self.point[0] * (self.round.at(EF::ONE) - at_zero)
    }

    /// Ends the round with `variables` variables left, and computes the next.
    pub fn bind(&mut self, variables: usize, challenge: EF) {
        if variables > self.point.len() || variables == 1 {
            return;
        }
        self.bound.push(challenge);
        let stored_after = bound_before_storing(&self.polynomial, self.point.len());
        let round = Round(match self.bound.len() {
            bound if bound < stored_after => self.sum_from_cells(),
            bound if bound == stored_after => self.store_and_sum(),
            1 => {
                self.store_whole();
                self.bind_and_sum(challenge)
            }
            _ => self.bind_and_sum(challenge),
        });
        let (claim, t) = (self.round.at(challenge), self.point[self.bound.len()]);
        self.round = round.with_value_at_one(at_one(claim, round.at(EF::ZERO), t));
    }

    /// The coordinates after the one that the next round binds.
    fn rest(&self) -> &'a [EF] {
        &self.point[self.bound.len() + 1..]
    }

    fn sum_from_cells(&self) -> [EF; SUMS] {
        let reader =
            Reader::new::<V>(&self.evaluator, self.point.len(), &self.columns, &self.bound);
        let (eq, width) = (SplitEq::<V>::new(self.rest(), tile_len::<V>()), self.columns.len());
        let half = eq.blocks() * eq.block_len();
        let side = || (reader.tiles::<V>(), vec![Ext::zero(); width]);
        let scratch = || ([side(), side()], Pairs::new(&self.polynomial));
        eq.sum(0..eq.blocks(), scratch, |(sides, pairs), tile, out| {
            let [(low_tiles, low), (high_tiles, high)] = sides;
            reader.load(tile * out.len(), low_tiles);
            reader.load(half + tile * out.len(), high_tiles);
            for (at, out) in out.chunks_exact_mut(1).enumerate() {
                reader.row(low_tiles, at, low);
                reader.row(high_tiles, at, high);
                pairs.of_rows(low, high, out);
            }
        })
    }

    fn store_and_sum(&mut self) -> [EF; SUMS] {
        let reader =
            Reader::new::<V>(&self.evaluator, self.point.len(), &self.columns, &self.bound);
        let (rest, polynomial) = (self.rest(), &self.polynomial);
        let half = (1 << rest.len()) / V::LANES;
        let scratch = || (reader.tiles::<V>(), Pairs::new(polynomial));
        self.rows.sum(rest, tile_len::<V>(), scratch, |(tiles, pairs), block, out| {
            reader.rows(block.first, tiles, block.low);
            reader.rows(half + block.first, tiles, block.high);
            pairs.of_rows(block.low, block.high, out);
        })
    }

    fn store_whole(&mut self) {
        let reader = Reader::new::<V>(&self.evaluator, self.point.len(), &self.columns, &[]);
        reader.rows(0, &mut reader.tiles(), self.rows.values());
    }

    fn bind_and_sum(&mut self, challenge: EF) -> [EF; SUMS] {
        let (rest, scratch) = (self.rest(), || Pairs::new(&self.polynomial));
        self.rows.bind_and_sum(challenge, rest, scratch, |pairs, block, out| {
            pairs.of_rows(block.low, block.high, out)
        })
    }
}

/// The first round, in which the bare atoms are still of the base field.
fn first_round<V: Vector>(
    polynomial: &Polynomial,
    evaluator: &Evaluator<'_>,
    point: &[EF],
) -> Round {
    let reader = Reader::new::<V>(evaluator, point.len(), &polynomial.forms, &[]);
    let offsets: Vec<usize> =
        polynomial.bare_atoms().map(|atom| evaluator.offset::<V>(atom)).collect();
    let eq = SplitEq::<V>::new(&point[1..], tile_len::<V>());
    let half = eq.blocks() * eq.block_len();

    let side = || {
        (
            reader.tiles::<V>(),
            vec![V::zero(); offsets.len()],
            vec![Ext::zero(); polynomial.forms.len()],
        )
    };
    let scratch = || ([side(), side()], Pairs::new(polynomial));
    Round(eq.sum(0..eq.blocks(), scratch, |(sides, pairs), tile, out| {
        for (side, (tiles, ..)) in sides.iter_mut().enumerate() {
            reader.load(side * half + tile * out.len(), tiles);
        }
        for (at, out) in out.iter_mut().enumerate() {
            for (tiles, atoms, forms) in sides.iter_mut() {
                kernel!(V, {
                    for (atom, &offset) in atoms.iter_mut().zip(&offsets) {
                        *atom = tiles[offset + at];
                    }
                });
                reader.row(tiles, at, forms);
            }
            let [(_, low_atoms, low_forms), (_, high_atoms, high_forms)] = sides;
            pairs.of_cells([low_atoms, high_atoms], [low_forms, high_forms], out);
        }
    }))
}
