//! A table's constraints and lookups, summed with random weights into one polynomial that is cheap to evaluate.
//!
//! An atom is a node of degree one. The sum is some seventh powers of atoms, and a cubic in atoms. The cubic is put
//! in Horner form, whose leaves are linear. Leaves fold as columns do, so after the first round each is one column.

use std::collections::BTreeMap;

use conformance_air::{Air, F, Id, Node, Table};
use conformance_circuits::engine::EF;
use p3_field::{Field, PrimeCharacteristicRing};

use crate::stark::tile::constants;

/// Each monomial, as its atoms in order, with its coefficient.
type Polynomial<T> = BTreeMap<Vec<Id>, T>;

/// A constant and a weighted sum of atoms.
#[derive(Default)]
pub struct Leaf {
    pub constant: EF,
    pub terms: Vec<(EF, Id)>,
}

/// A leaf, if it is not zero, and some products of a factor and a tree.
#[derive(Default)]
pub struct Tree {
    pub leaf: Option<usize>,
    pub products: Vec<(usize, Tree)>,
}

#[derive(Default)]
pub struct Batch {
    /// The weight of the seventh power of each of the first factors.
    pub sevenths: Vec<EF>,
    pub factors: Vec<Id>,
    pub leaves: Vec<Leaf>,
    pub cubic: Tree,
}

impl Batch {
    /// The sum of `constant` and of each node times its weight.
    pub fn new(table: &Table, constant: EF, mut weights: Vec<EF>) -> Self {
        let (air, constants) = (&table.air, constants(table));
        let (mut batch, mut cubic) = (Self::default(), Polynomial::from([(Vec::new(), constant)]));
        // Weights flow back through linear steps, so the hash's matrices cost nothing in any row.
        for id in (0..weights.len()).rev() {
            let weight = weights[id];
            match air.nodes[id] {
                _ if weight.is_zero() => {}
                Node::Add(a, b) => [a, b].into_iter().for_each(|term| weights[term] += weight),
                Node::Sub(a, b) => {
                    weights[a] += weight;
                    weights[b] -= weight;
                }
                Node::Mul(a, b) if air.degrees[b] == 0 => weights[a] += weight * constants[b],
                Node::Seventh(a) => {
                    assert_eq!(air.degrees[a], 1, "only an atom is raised to the seventh power");
                    batch.sevenths.push(weight);
                    batch.factors.push(a);
                }
                _ => {
                    for (monomial, coefficient) in expand(air, &constants, id) {
                        *cubic.entry(monomial).or_default() += weight * coefficient;
                    }
                }
            }
        }
        assert!(cubic.keys().all(|monomial| monomial.len() <= 3), "all but the seventh powers have degree three");
        batch.cubic = batch.horner(cubic);
        batch
    }

    /// Takes out the commonest atom, again and again, until what is left is linear.
    fn horner(&mut self, polynomial: Polynomial<EF>) -> Tree {
        let (linear, mut rest): (Polynomial<EF>, Polynomial<EF>) = polynomial
            .into_iter()
            .filter(|(_, weight)| !weight.is_zero())
            .partition(|(monomial, _)| monomial.len() < 2);
        let mut tree = Tree::default();
        if !linear.is_empty() {
            let terms = linear.iter().filter_map(|(monomial, &weight)| Some((weight, *monomial.first()?))).collect();
            tree.leaf = Some(self.leaves.len());
            self.leaves.push(Leaf { constant: linear.get(&[][..]).copied().unwrap_or_default(), terms });
        }
        while let Some(atom) = commonest(&rest) {
            let multiples = rest.extract_if(.., |monomial, _| monomial.contains(&atom));
            let divide = |(mut monomial, weight): (Vec<Id>, EF)| {
                monomial.remove(monomial.partition_point(|&other| other < atom));
                (monomial, weight)
            };
            let quotient = self.horner(multiples.map(divide).collect());
            let known = self.factors.iter().position(|&factor| factor == atom);
            tree.products.push((known.unwrap_or(self.factors.len()), quotient));
            self.factors.extend(known.is_none().then_some(atom));
        }
        tree
    }

    /// Every atom that is read.
    pub fn atoms(&self) -> impl Iterator<Item = Id> {
        self.factors.iter().copied().chain(self.leaves.iter().flat_map(|leaf| leaf.terms.iter().map(|&(_, atom)| atom)))
    }
}

fn commonest(polynomial: &Polynomial<EF>) -> Option<Id> {
    let mut counts = BTreeMap::<Id, usize>::new();
    polynomial.keys().flatten().for_each(|&atom| *counts.entry(atom).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(atom, _)| atom)
}

/// A node as a polynomial in atoms.
fn expand(air: &Air, constants: &[F], id: Id) -> Vec<(Vec<Id>, F)> {
    let of = |id: Id| expand(air, constants, id);
    match (air.degrees[id], air.nodes[id]) {
        (0, _) => vec![(Vec::new(), constants[id])],
        (1, _) | (_, Node::Input(_)) => vec![(vec![id], F::ONE)],
        (_, Node::Add(a, b)) => [of(a), of(b)].concat(),
        (_, Node::Sub(a, b)) => of(a).into_iter().chain(of(b).into_iter().map(|(atoms, c)| (atoms, -c))).collect(),
        (_, Node::Mul(a, b)) => {
            let (mut products, right) = (Vec::new(), of(b));
            for (atoms, coefficient) in of(a) {
                for (others, other) in &right {
                    let mut monomial = [&atoms[..], others].concat();
                    monomial.sort_unstable();
                    products.push((monomial, coefficient * *other));
                }
            }
            products
        }
        (_, Node::Seventh(_)) => unreachable!("a seventh power is multiplied by constants alone"),
    }
}
