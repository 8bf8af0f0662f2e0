//! One table's part in the zerocheck.

use conformance_air::Table;
use conformance_circuits::engine::EF;
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::batch::Batch;
use super::round::{Round, Row, pair};
use crate::stark::field::{EP, Factor, LANES, P};
use crate::stark::rows::{Rows, Weights, at_one};
use crate::stark::tile::{Plan, TILE, Values};
use crate::trace::Trace;

/// A table has no variable in the first rounds, while taller tables or the lookups have theirs.
pub struct Part<'a> {
    batch: Batch,
    plan: Plan<'a>,
    /// The last coordinates of the zerocheck's point, one for each of the table's variables.
    point: &'a [EF],
    /// The factors and then the leaves, from the first fold on.
    rows: Option<Rows>,
    /// Its polynomial in the round that binds its next variable.
    round: Round,
}

/// The two tiles that a first round pairs.
struct Tiles {
    values: [Values; 2],
    factors: [Vec<P>; 2],
    leaves: [Vec<EP>; 2],
}

impl<'a> Part<'a> {
    pub fn new(table: &'a Table, trace: &'a Trace, batch: Batch, point: &'a [EF]) -> Self {
        let (plan, point) = (Plan::new(table, trace, batch.atoms()), &point[point.len() - table.log_height..]);
        let mut part = Self { batch, plan, point, rows: None, round: Round([EF::ZERO; _]) };
        let weights = Weights::new(&point[1..], true, TILE);
        part.round = Round(weights.sum(
            (0..weights.blocks()).into_par_iter(),
            || part.tiles(),
            |tiles, tile, out| {
                part.pairs(tile, tiles, |at, low, high| out[at] = pair::<P, 4>(&part.batch, low, high));
            },
        ));
        part
    }

    /// Its polynomial in the round with `variables` variables left.
    pub fn at(&self, variables: usize, x: EF) -> EF {
        if variables > self.point.len() {
            let at_zero = self.round.at(EF::ZERO);
            at_zero + self.point[0] * (self.round.at(EF::ONE) - at_zero)
        } else {
            self.round.at(x)
        }
    }

    /// Ends the round with `variables` variables left.
    pub fn bind(&mut self, variables: usize, challenge: EF) {
        if variables > self.point.len() || variables == 1 {
            return;
        }
        let (batch, point) = (&self.batch, &self.point[self.point.len() + 1 - variables..]);
        let pair = |low: &mut [EP], high: &mut [EP]| {
            pair::<EP, 3>(batch, low.split_at(batch.factors.len()), high.split_at(batch.factors.len()))
        };
        let round = Round(match &mut self.rows {
            Some(rows) => rows.fold_and_sum(challenge, &point[1..], pair),
            None => {
                let rows = self.first_fold(challenge.into());
                self.rows.insert(rows).sum(&point[1..], pair)
            }
        });
        self.round = round.with_value_at_one(at_one(self.round.at(challenge), round.at(EF::ZERO), point[0]));
    }

    /// The vectors in half the table.
    fn half(&self) -> usize {
        (1 << self.point.len()) / LANES / 2
    }

    fn tiles(&self) -> Tiles {
        Tiles {
            values: [self.plan.values(), self.plan.values()],
            factors: [const { Vec::new() }; 2],
            leaves: [const { Vec::new() }; 2],
        }
    }

    /// Visits each vector of rows in a tile of the first half, with its partner in the second.
    #[inline(always)]
    fn pairs(&self, tile: usize, tiles: &mut Tiles, mut visit: impl FnMut(usize, Row<'_, P>, Row<'_, P>)) {
        let Tiles { values, factors, leaves } = tiles;
        (0..2).for_each(|side| self.plan.run(side * self.half() + TILE * tile, &mut values[side]));
        #[expect(clippy::needless_range_loop, reason = "`at` is the inner index")]
        for at in 0..TILE.min(self.half()) {
            for side in 0..2 {
                let atom = |id: usize| values[side][self.plan.slot(id)][at];
                factors[side].clear();
                factors[side].extend(self.batch.factors.iter().map(|&id| atom(id)));
                leaves[side].clear();
                leaves[side].extend(self.batch.leaves.iter().map(|leaf| {
                    P::dot_onto(leaf.constant.into(), leaf.terms.len(), |term| {
                        (leaf.terms[term].0.into(), atom(leaf.terms[term].1))
                    })
                }));
            }
            visit(at, (&factors[0], &leaves[0]), (&factors[1], &leaves[1]));
        }
    }

    fn first_fold(&self, challenge: EP) -> Rows {
        let width = self.batch.factors.len() + self.batch.leaves.len();
        let mut values = EP::zero_vec(width * self.half());
        values.par_chunks_mut(width * TILE).enumerate().for_each_init(
            || self.tiles(),
            |tiles, (tile, out)| {
                self.pairs(tile, tiles, |at, low, high| {
                    let (first, second) = out[width * at..].split_at_mut(low.0.len());
                    for ((out, &low), &high) in first.iter_mut().zip(low.0).zip(high.0) {
                        *out = (high - low).scale_onto(low.into(), challenge);
                    }
                    for ((out, &low), &high) in second.iter_mut().zip(low.1).zip(high.1) {
                        *out = (high - low).scale_onto(low, challenge);
                    }
                });
            },
        );
        Rows { values, width, packed: true }
    }
}
