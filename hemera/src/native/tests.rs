//! The tuned permutation against the plain definition, on the inputs where its shortcuts could
//! fail.

use alloc::vec::Vec;
use core::array::from_fn;

use p3_field::{Field, PrimeCharacteristicRing, PrimeField64};
use p3_goldilocks::Goldilocks;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::portable::Portable;
use super::{Kernel, Lanes, Words, run, word};
use crate::rounds::{DIAGONAL, PartialSbox, Profile, Walk, seventh};
use crate::{HashVersion, WIDTH, sponge};

type State = [Goldilocks; WIDTH];

const ORDER: u64 = Goldilocks::ORDER_U64;
const EDGES: [u64; 12] = [
    0,
    1,
    2,
    (1 << 32) - 1,
    1 << 32,
    1 << 48,
    1 << 63,
    ORDER - 2,
    ORDER - 1,
    ORDER,
    ORDER + 1,
    u64::MAX,
];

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

/// A kernel, its rounds under any profile, and the check of its arithmetic.
type Tested = (Kernel, fn(&Profile, &Words) -> Words, fn(Words, Words));

/// Every kernel that this CPU can run.
fn available() -> impl Iterator<Item = Tested> {
    fn tested<L: Lanes>(kernel: Kernel) -> Tested {
        (kernel, run::<L>, check_arithmetic::<L>)
    }
    let built = [
        tested::<Portable>(Kernel::Scalar),
        #[cfg(x86_vectors)]
        tested::<super::avx2::Vectors>(Kernel::Avx2),
        #[cfg(all(x86_vectors, feature = "avx512"))]
        tested::<super::ifma::Limbs>(Kernel::Avx512),
    ];
    built.into_iter().filter(|(kernel, ..)| kernel.is_available())
}

fn assert_agrees(profile: Profile, words: Words) {
    let expected = plain(profile, field(words)).0;
    for (kernel, run, _) in available() {
        assert_eq!(field(run(&profile, &words)), expected, "{kernel:?}: {words:x?}");
    }
}

/// Half of the words are edge cases.
fn awkward(rng: &mut SmallRng) -> Words {
    from_fn(|_| {
        EDGES.get(rng.next_u32() as usize % (2 * EDGES.len())).copied().unwrap_or(rng.next_u64())
    })
}

#[test]
fn every_kernel_matches_the_definition() {
    let mut rng = SmallRng::seed_from_u64(1);
    let random = (0..2000).map(|_| awkward(&mut rng));
    for words in EDGES.map(|edge| [edge; WIDTH]).into_iter().chain(random) {
        for version in HashVersion::ALL {
            let expected = plain(version.profile(), field(words)).0;
            for (kernel, ..) in available() {
                assert_eq!(
                    field(kernel.permute(version, &words)),
                    expected,
                    "{kernel:?}: {words:x?}"
                );
            }
        }
    }
}

#[test]
fn the_fastest_kernel_within_the_limit_is_used() {
    assert_eq!(Some(Kernel::current()), available().map(|(kernel, ..)| kernel).max());
    for (kernel, ..) in available() {
        Kernel::limit_to(kernel);
        assert_eq!(Kernel::current(), kernel);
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
                *constant = (Goldilocks::new(*constant) - plain(profile, field(words)).1[round])
                    .as_canonical_u64();
                profile.constants = constants.leak();
                assert_eq!(plain(profile, field(words)).1[round], Goldilocks::ZERO);
            }
        }
        assert_agrees(profile, words);
    }
}

fn check_arithmetic<L: Lanes>(a: Words, b: Words) {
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

#[test]
fn lane_arithmetic_is_exact_at_the_edges() {
    let mut rng = SmallRng::seed_from_u64(3);
    let uniform = EDGES.into_iter().flat_map(|a| EDGES.map(|b| ([a; WIDTH], [b; WIDTH])));
    for (a, b) in uniform.chain((0..2000).map(|_| (awkward(&mut rng), awkward(&mut rng)))) {
        available().for_each(|(_, _, check)| check(a, b));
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
        state[..sponge::RATE].copy_from_slice(&sponge::block_words(seed, 0).map(Goldilocks::new));
        state[sponge::LENGTH_LANE] = Goldilocks::from_usize(seed.len());

        let mut squeezed = Vec::new();
        while squeezed.len() < WIDTH * profile.full_rounds + profile.partial_rounds {
            state = plain(bare, state).0;
            squeezed.extend(state[..sponge::RATE].iter().map(Goldilocks::as_canonical_u64));
        }
        assert_eq!(squeezed, profile.constants);
    }
}
