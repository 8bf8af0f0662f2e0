//! A table of a statement, and how the engine reads it.
//!
//! The engine is `p3-multi-stark`. Its zerocheck ends at one random point, where its verifier runs
//! `eval` on the columns' opened values, and compares the result with the sumcheck's last claim.
//! Here `eval` interprets the table's [`Air`], so the verifier checks the very graph that the
//! prover ran.

use alloc::borrow::Cow;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{Any, TypeId};

use conformance_hemera::HashVersion;
use conformance_manifest::Layout;
use p3_air::{AirBuilder, BaseAir, WindowAccess};
use p3_lookup::{Count, InteractionBuilder};

use crate::bus::{Bus, WhichManifest};
use crate::symbolic::Expression;
use crate::{Air, F, Id, Input};

/// No table has fewer than 16 rows, which is two of the widest vectors.
pub const MIN_LOG_HEIGHT: usize = 4;

/// What a table is for. Tables with the same role have the same [`Air`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Hashes a manifest, or with no side any words.
    Sponge(HashVersion, Option<WhichManifest>),
    /// Spells names and scenarios.
    Text(Layout, WhichManifest),
    /// Spells tiers and fingerprints.
    Tail(WhichManifest),
    /// Puts the verifier's messages on a bus.
    Public(Bus),
}

/// One table of a statement: all that the verifier knows of it.
#[derive(Clone, Debug)]
pub struct Table {
    /// What it is for.
    pub role: Role,
    /// Its constraints and lookups.
    pub air: Arc<Air>,
    /// It has 2 to this power of rows.
    pub log_height: usize,
    /// The values of [`Input::Public`].
    pub public: Vec<F>,
    /// The columns of [`Input::Known`].
    pub known: Vec<Vec<F>>,
}

impl Table {
    /// A table with no public values or known columns.
    pub fn new(role: Role, air: Arc<Air>, log_height: usize) -> Self {
        Self { role, air, log_height, public: Vec::new(), known: Vec::new() }
    }

    /// Its cells.
    pub fn cells(&self) -> usize {
        self.width() << self.log_height
    }
}

impl BaseAir<F> for Table {
    fn width(&self) -> usize {
        self.air.columns.len()
    }

    fn num_public_values(&self) -> usize {
        self.public.len()
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        self.air.next_columns()
    }

    fn num_periodic_columns(&self) -> usize {
        self.known.len()
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]> {
        Cow::Borrowed(&self.known)
    }
}

impl<B: AirBuilder<F = F, Expr: 'static> + InteractionBuilder> p3_air::Air<B> for Table {
    fn eval(&self, builder: &mut B) {
        let main = builder.main();
        let input = |input| -> B::Expr {
            match input {
                Input::Constant(value) => value.into(),
                Input::Public(index) => builder.public_values()[index].into(),
                Input::Cell(column) => main.current_slice()[column].into(),
                Input::Next(column) => main.next_slice()[column].into(),
                Input::Known(column) => builder.periodic_values()[column].into(),
                Input::First => builder.is_first_row(),
                Input::Last => builder.is_last_row(),
            }
        };
        if TypeId::of::<B::Expr>() == TypeId::of::<Expression>() {
            let expressions = self.air.expressions(|leaf| copy_as(&input(leaf)));
            self.declare(builder, |id| copy_as(&*expressions[id]));
        } else {
            let values = self.air.evaluate(input);
            self.declare(builder, |id| values[id].clone());
        }
    }
}

impl Table {
    /// Gives the engine the constraints and the lookups. `value` is that of a node.
    fn declare<B: AirBuilder + InteractionBuilder>(
        &self,
        builder: &mut B,
        value: impl Fn(Id) -> B::Expr,
    ) {
        for constraint in &self.air.constraints {
            builder.assert_zero(value(constraint.value));
        }
        for lookup in &self.air.lookups {
            let count = value(lookup.count);
            let count =
                if lookup.bounded { Count::bounded(count, 1) } else { Count::provided(count) };
            builder.push_interaction(
                lookup.bus.name(),
                lookup.fields.iter().map(|&id| value(id)),
                count,
            );
        }
    }
}

/// Copies a value whose type is known to be `T`.
fn copy_as<T: Any + Clone>(value: &dyn Any) -> T {
    value.downcast_ref::<T>().expect("the caller has compared the types").clone()
}
