//! A table's constraints and lookups, summed with random weights into one polynomial of a row.
//!
//! An *atom* is a node of degree one, such as a cell or a sum of cells. Every constraint is a
//! linear combination of seventh powers of atoms and products of up to three atoms. So the sum is
//!
//! ```text
//! the sum over j of weight[j] * atom[j]^7  +  a cubic in the atoms
//! ```
//!
//! The cubic is put in Horner's form: a tree in which each [`Branch`] is a linear form, plus some
//! atoms that each multiply a branch below. Whatever is linear in the cells can be folded by the
//! sumcheck just as a cell is, so each linear form becomes one column, however many terms it has.

use std::collections::BTreeMap;

use conformance_air::{Air, F, Id, Node, Table};
use conformance_circuits::engine::EF;
use p3_field::{Field, PrimeCharacteristicRing};

use crate::stark::evaluator::constants;

/// Each monomial, as its atoms in order, with its coefficient.
type Monomials = BTreeMap<Vec<Id>, EF>;

/// A constant and a weighted sum of atoms.
#[derive(Clone, Default)]
pub struct LinearForm {
    pub constant: EF,
    pub terms: Vec<(EF, Id)>,
}

/// A part of the cubic.
#[derive(Default)]
pub struct Branch {
    /// Which of the linear forms it starts from, unless that is zero.
    pub form: Option<usize>,
    /// What it adds: one of the factors times an earlier branch.
    pub products: Vec<(usize, usize)>,
}

#[derive(Default)]
pub struct Polynomial {
    /// The atoms that are raised to the seventh power, each with its weight.
    pub sevenths: Vec<(EF, Id)>,
    /// The atoms that multiply a branch.
    pub factors: Vec<Id>,
    pub forms: Vec<LinearForm>,
    /// The last is the whole cubic.
    pub branches: Vec<Branch>,
}

impl Polynomial {
    /// The sum of `constant` and of each node times its weight.
    pub fn new(table: &Table, constant: EF, mut weights: Vec<EF>) -> Self {
        let (air, constants) = (&table.air, constants(table));
        let mut polynomial = Self::default();
        let mut cubic = Monomials::from([(Vec::new(), constant)]);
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
                    polynomial.sevenths.push((weight, a));
                }
                _ => {
                    for (monomial, coefficient) in expand(air, &constants, id) {
                        *cubic.entry(monomial).or_default() += weight * coefficient;
                    }
                }
            }
        }
        assert!(
            cubic.keys().all(|monomial| monomial.len() <= 3),
            "all but the seventh powers have degree three"
        );
        polynomial.add_branch(cubic);
        polynomial
    }

    /// Takes out the commonest atom, again and again, until what is left is linear.
    fn add_branch(&mut self, mut monomials: Monomials) -> usize {
        monomials.retain(|_, weight| !weight.is_zero());
        let mut branch = Branch::default();

        let mut form = LinearForm::default();
        for (monomial, weight) in monomials.extract_if(.., |monomial, _| monomial.len() < 2) {
            branch.form = Some(self.forms.len());
            match monomial.first() {
                Some(&atom) => form.terms.push((weight, atom)),
                None => form.constant = weight,
            }
        }
        self.forms.extend(branch.form.map(|_| form));

        while let Some(atom) = commonest(&monomials) {
            let multiples = monomials.extract_if(.., |monomial, _| monomial.contains(&atom));
            let divide = |(mut monomial, weight): (Vec<Id>, EF)| {
                monomial.remove(monomial.partition_point(|&other| other < atom));
                (monomial, weight)
            };
            let quotient = self.add_branch(multiples.map(divide).collect());
            branch.products.push((self.factor(atom), quotient));
        }
        self.branches.push(branch);
        self.branches.len() - 1
    }

    /// An atom's place among the factors, which it joins if it is new.
    fn factor(&mut self, atom: Id) -> usize {
        self.factors.iter().position(|&factor| factor == atom).unwrap_or_else(|| {
            self.factors.push(atom);
            self.factors.len() - 1
        })
    }

    /// The atoms that stand by themselves in a row: those of the seventh powers, then the factors.
    pub fn bare_atoms(&self) -> impl Iterator<Item = Id> {
        self.sevenths.iter().map(|&(_, atom)| atom).chain(self.factors.iter().copied())
    }

    /// Every atom that is read.
    pub fn atoms(&self) -> impl Iterator<Item = Id> {
        let terms = self.forms.iter().flat_map(|form| &form.terms);
        self.bare_atoms().chain(terms.map(|&(_, atom)| atom))
    }

    /// The values in a row: the bare atoms, and then the linear forms.
    pub fn width(&self) -> usize {
        self.sevenths.len() + self.factors.len() + self.forms.len()
    }
}

fn commonest(monomials: &Monomials) -> Option<Id> {
    let mut counts = BTreeMap::<Id, usize>::new();
    monomials.keys().flatten().for_each(|&atom| *counts.entry(atom).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(atom, _)| atom)
}

/// A node as a sum of monomials.
fn expand(air: &Air, constants: &[F], id: Id) -> Vec<(Vec<Id>, F)> {
    let of = |id: Id| expand(air, constants, id);
    match (air.degrees[id], air.nodes[id]) {
        (0, _) => vec![(Vec::new(), constants[id])],
        (1, _) | (_, Node::Input(_)) => vec![(vec![id], F::ONE)],
        (_, Node::Add(a, b)) => [of(a), of(b)].concat(),
        (_, Node::Sub(a, b)) => {
            let negated = of(b).into_iter().map(|(atoms, coefficient)| (atoms, -coefficient));
            of(a).into_iter().chain(negated).collect()
        }
        (_, Node::Mul(a, b)) => {
            let (mut products, right) = (Vec::new(), of(b));
            for (atoms, coefficient) in of(a) {
                for (other_atoms, other_coefficient) in &right {
                    let mut monomial = [&atoms[..], other_atoms].concat();
                    monomial.sort_unstable();
                    products.push((monomial, coefficient * *other_coefficient));
                }
            }
            products
        }
        (_, Node::Seventh(_)) => unreachable!("a seventh power is multiplied by constants alone"),
    }
}
