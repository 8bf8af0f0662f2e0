//! The tuned permutation against the plain definition, on the inputs where its shortcuts could fail.

use alloc::vec::Vec;
use core::array::from_fn;

use p3_field::{Field, PrimeCharacteristicRing, PrimeField64};
use p3_goldilocks::Goldilocks;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::portable::Portable;
use super::{Fastest, Lanes, Words, run, word};
use crate::rounds::{DIAGONAL, PartialSbox, Profile, Walk, seventh};
use crate::{HashVersion, State, WIDTH, sponge};

const ORDER: u64 = Goldilocks::ORDER_U64;
const EDGES: [u64; 12] =
    [0, 1, 2, (1 << 32) - 1, 1 << 32, 1 << 48, 1 << 63, ORDER - 2, ORDER - 1, ORDER, ORDER + 1, u64::MAX];

/// The definition. It notes the input of each partial S-box.
struct Plain(Profile, Vec<Goldilocks>);

impl Walk for Plain {
    type Lane = Goldilocks;

    fn add_constant(&self, x: Goldilocks, index: usize) -> Goldilocks {
        x + Goldilocks::new(self.0.constants[index])
    }

    fn scale(&self, x: Goldilocks, lane: usize) -> Goldilocks {
        x * Goldilocks::new(DIAGONAL[lane])
    }

    fn partial_sbox(&mut self, _round: usize, x: Goldilocks) -> Goldilocks {
        self.1.push(x);
        match self.0.partial_sbox {
            PartialSbox::Inverse => x.try_inverse().unwrap_or(Goldilocks::ZERO),
            PartialSbox::Seventh => seventh(x),
        }
    }
}

/// Returns the output and the inputs of the partial S-boxes.
fn plain(profile: Profile, mut state: State) -> (State, Vec<Goldilocks>) {
    let mut walk = Plain(profile, Vec::new());
    profile.permute(&mut walk, &mut state);
    (state, walk.1)
}

fn field(words: Words) -> State {
    words.map(Goldilocks::new)
}

fn assert_agrees(profile: Profile, words: Words) {
    let expected = plain(profile, field(words)).0;
    assert_eq!(field(run::<Fastest>(&profile, &words)), expected, "{words:x?}");
    assert_eq!(field(run::<Portable>(&profile, &words)), expected, "{words:x?}");
}

/// Half of the words are edge cases.
fn awkward(rng: &mut SmallRng) -> Words {
    from_fn(|_| EDGES.get(rng.next_u32() as usize % (2 * EDGES.len())).copied().unwrap_or(rng.next_u64()))
}

#[test]
fn both_kernels_match_the_definition() {
    let mut rng = SmallRng::seed_from_u64(1);
    for profile in HashVersion::ALL.map(HashVersion::profile) {
        EDGES.into_iter().for_each(|edge| assert_agrees(profile, [edge; WIDTH]));
        (0..2000).for_each(|_| assert_agrees(profile, awkward(&mut rng)));
    }
}

#[test]
fn zero_may_enter_any_partial_sboxes() {
    let mut rng = SmallRng::seed_from_u64(2);
    for mut profile in HashVersion::ALL.map(HashVersion::profile).into_iter().cycle().take(100) {
        let words = awkward(&mut rng);
        for round in 0..profile.partial_rounds {
            if rng.next_u32() % 3 == 0 {
                // Choose the round's constant so that it cancels the lane.
                let mut constants = profile.constants.to_vec();
                let constant = &mut constants[WIDTH * profile.full_rounds + round];
                *constant = (Goldilocks::new(*constant) - plain(profile, field(words)).1[round]).as_canonical_u64();
                profile.constants = constants.leak();
                assert_eq!(plain(profile, field(words)).1[round], Goldilocks::ZERO);
            }
        }
        assert_agrees(profile, words);
    }
}

#[test]
fn lane_arithmetic_is_exact_at_the_edges() {
    fn check<L: Lanes>(a: Words, b: Words) {
        let (x, y) = (field(a), field(b));
        let product = L::load(&a).times(L::load(&b));
        assert_eq!(field(product.store()), from_fn(|lane| x[lane] * y[lane]));
        assert_eq!(field(product.plus(b[0]).store()), from_fn(|lane| x[lane] * y[lane] + y[0]));
        assert_eq!(Goldilocks::from_u128(product.sum()), Goldilocks::dot_product(&x, &y));
        for profile in HashVersion::ALL.map(HashVersion::profile) {
            let mut mixed = x.map(seventh);
            profile.external(&mut mixed);
            let lanes = L::load(&a).seventh().external(&profile, &b).seventh();
            assert_eq!(field(lanes.store()), from_fn(|lane| seventh(mixed[lane] + y[lane])));
        }
    }
    let mut rng = SmallRng::seed_from_u64(3);
    let uniform = EDGES.into_iter().flat_map(|a| EDGES.map(|b| ([a; WIDTH], [b; WIDTH])));
    for (a, b) in uniform.chain((0..2000).map(|_| (awkward(&mut rng), awkward(&mut rng)))) {
        check::<Fastest>(a, b);
        check::<Portable>(a, b);
    }
}

#[test]
fn word_arithmetic_is_exact_at_the_edges() {
    let f = Goldilocks::new;
    for a in EDGES {
        assert_eq!(word::canonical(a), a % ORDER);
        assert_eq!(f(word::inverse(a)), f(a).try_inverse().unwrap_or(Goldilocks::ZERO));
        for (b, c) in EDGES.into_iter().flat_map(|b| EDGES.map(|c| (b, c))) {
            assert_eq!(f(word::add(a, b)), f(a) + f(b));
            assert_eq!(f(word::mul_add(a, b, c)), f(a) * f(b) + f(c));
        }
    }
}

#[test]
fn the_round_constants_are_squeezed_from_the_sponge_without_constants() {
    for profile in HashVersion::ALL.map(HashVersion::profile) {
        let bare = Profile { constants: &[0; 240], ..profile };
        let seed = b"cyber";
        let mut state = [Goldilocks::ZERO; WIDTH];
        state[..sponge::RATE].copy_from_slice(&sponge::block(seed, 0));
        state[sponge::LENGTH_LANE] = Goldilocks::from_usize(seed.len());

        let mut squeezed = Vec::new();
        while squeezed.len() < WIDTH * profile.full_rounds + profile.partial_rounds {
            state = plain(bare, state).0;
            squeezed.extend(state[..sponge::RATE].iter().map(Goldilocks::as_canonical_u64));
        }
        assert_eq!(squeezed, profile.constants);
    }
}
