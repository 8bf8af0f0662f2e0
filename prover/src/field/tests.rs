//! Each vector type that this CPU has, against the library's plain field arithmetic.

use std::array::from_fn;

use conformance_air::F;
use conformance_circuits::engine::EF;
use p3_field::{BasedVectorSpace, PrimeCharacteristicRing, PrimeField64, TwoAdicField};
use p3_multilinear_util::poly::Poly;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::vector::{ORDER, word};
use super::*;

/// Words at which a carry, a borrow or a limb begins or ends.
const EDGES: [u64; 14] = [
    0,
    1,
    0xffff_ffff,
    1 << 32,
    1 << 48,
    (1 << 52) - 1,
    1 << 52,
    (1 << 63) - 1,
    1 << 63,
    0xfff0_0000_0000_0000,
    ORDER - 1,
    ORDER,
    ORDER + 1,
    u64::MAX,
];

fn cell(rng: &mut Xoshiro256PlusPlus) -> F {
    let edge = EDGES.get(rng.random_range(0..20u32) as usize);
    F::new(edge.copied().unwrap_or(rng.random()))
}

fn elements(rng: &mut Xoshiro256PlusPlus, count: usize) -> Vec<EF> {
    (0..count).map(|_| EF::from_basis_coefficients_fn(|_| cell(rng))).collect()
}

macro_rules! on_every_path {
    ($($check:ident),*) => {$(
        mod $check {
            struct Check;
            impl super::Task for Check {
                type Output = ();
                fn run<V: super::Vector>(self) {
                    super::$check::<V>(&mut <super::Xoshiro256PlusPlus as super::SeedableRng>::seed_from_u64(1));
                }
            }
            #[test]
            fn on_every_path() {
                super::Path::available().into_iter().for_each(|path| path.run(Check));
            }
        }
    )*};
}
on_every_path!(
    base_arithmetic_is_plain,
    butterflies_are_plain,
    the_longest_sums_are_plain,
    extension_arithmetic_is_plain,
    eq_is_plain
);

fn base_arithmetic_is_plain<V: Vector>(rng: &mut Xoshiro256PlusPlus) {
    for _ in 0..20_000 {
        let [a, b, c] = [(); 3].map(|()| V::from_fn(|_| cell(rng)));
        let sum = V::reduce(V::add_product(c.unreduced(), a, b));
        let got = [a + b, a - b, a * b, sum];
        for lane in 0..V::LANES {
            let [x, y, z] = [a, b, c].map(|vector| vector.lanes()[lane]);
            let expected = [x + y, x - y, x * y, x * y + z];
            assert_eq!(got.map(|vector| vector.lanes()[lane]), expected);
            assert_eq!(word(a.canonical().lanes()[lane]), x.as_canonical_u64());
            let [first, second] = a.interleave(b);
            assert_eq!([first.lanes(), second.lanes()].concat()[2 * lane..][..2], [x, y]);
        }
    }
}

fn butterflies_are_plain<V: Vector>(rng: &mut Xoshiro256PlusPlus) {
    for _ in 0..500 {
        let inputs: [[V; 20]; 4] = from_fn(|_| from_fn(|_| V::from_fn(|_| cell(rng))));
        let (mut outputs, twiddles) = (inputs, [(); 3].map(|()| cell(rng)));
        V::butterflies(outputs.each_mut().map(|quarter| &mut quarter[..]), twiddles.map(V::splat));
        for at in 0..20 * V::LANES {
            let [a, b, c, d] = inputs.each_ref().map(|quarter| all_lanes(quarter)[at]);
            let (b, c, d) = (b * twiddles[0], c * twiddles[1], d * twiddles[2]);
            let rotated = (b - d) * F::two_adic_generator(2);
            let expected = [a + c + b + d, a + c - b - d, a - c + rotated, a - c - rotated];
            assert_eq!(outputs.each_ref().map(|quarter| all_lanes(quarter)[at]), expected);
        }
    }
}

fn the_longest_sums_are_plain<V: Vector>(_: &mut Xoshiro256PlusPlus) {
    // The last word makes the cross products' low limbs as large as they can be.
    for a in EDGES.into_iter().chain([0x001f_ffff_ffff_ffff]).map(F::new) {
        for b in EDGES.into_iter().chain([0x001f_ffff_ffff_ffff]).map(F::new) {
            let add = |sum, _| V::add_product(sum, V::splat(a), V::splat(b));
            let sum = (0..MAX_PRODUCTS).fold(V::splat(a).unreduced(), add);
            assert_eq!(V::reduce(sum).lanes()[0], a + a * b * F::from_usize(MAX_PRODUCTS));
        }
    }
}

fn extension_arithmetic_is_plain<V: Vector>(rng: &mut Xoshiro256PlusPlus) {
    let (a, b) = (elements(rng, 3000 * V::LANES), elements(rng, 3000 * V::LANES));
    let (packed_a, packed_b) = (pack::<V>(&a), pack::<V>(&b));
    for (x, y) in packed_a.iter().zip(&packed_b) {
        let products = from_fn(|at| x.karatsuba_factors()[at] * y.karatsuba_factors()[at]);
        let karatsuba = Ext::from_karatsuba_products(products);
        let got = [*x + *y, *x - *y, *x * *y, karatsuba, x.square(), x.plus(*y, y.0[1])];
        for lane in 0..V::LANES {
            let (x, y, base) = (x.lane(lane), y.lane(lane), y.0[1].lanes()[lane]);
            assert_eq!(
                got.map(|vector| vector.lane(lane)),
                [x + y, x - y, x * y, x * y, x * x, x + y * base]
            );
        }
    }
    let sum = dot(Ext::zero(), packed_a.len(), |at| (packed_a[at], packed_b[at]));
    assert_eq!(sum.sum_lanes(), a.iter().zip(&b).map(|(&x, &y)| x * y).sum::<EF>());
}

fn eq_is_plain<V: Vector>(rng: &mut Xoshiro256PlusPlus) {
    for variables in 3..10 {
        let point = elements(rng, variables);
        let expected = Poly::new_from_point(&point, EF::ONE).into_evals();
        assert_eq!(eq_table(&point), expected);
        assert_eq!(unpack(&SplitEq::<V>::new(&point, 4).table()), expected);
    }
}

#[test]
fn the_setting_names_a_path_that_the_cpu_has() {
    assert_eq!(Path::named(""), Ok(Path::available()[0]));
    assert_eq!(Path::named(" Scalar\n"), Ok(Path::Scalar));
    for path in Path::available() {
        assert_eq!(Path::named(path.name()), Ok(path));
    }
    let message = Path::named("sse9").unwrap_err().to_string();
    assert!(
        message.starts_with("CONFORMANCE_VECTORS is \"sse9\"") && message.contains("scalar"),
        "{message}"
    );
}
