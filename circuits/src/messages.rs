//! What the verifier itself puts on the buses of one manifest.

use alloc::vec::Vec;

use conformance_air::bus::{BROKEN_DEPTH, Piece, Step, TAIL_DEPTH, Tally, WhichManifest, Word};
use conformance_air::text::chunk_limbs;
use conformance_air::{F, Table, limbs, public};
use conformance_encoding::Encoder;
use conformance_hemera::sponge::WORD_BYTES;
use conformance_manifest::{Kind, Layout, Tier};
use p3_field::PrimeCharacteristicRing;

use crate::{Claim, Listed, key_chunks};

/// One table for each bus.
pub(crate) fn tables(side: WhichManifest, claim: &Claim, listed: &[Listed]) -> [Table; 4] {
    let mut header = Encoder::with_capacity(WORD_BYTES);
    if claim.layout == Layout::Canonical {
        header.varint(claim.counts.total());
    }
    let header = header.finish();
    [
        public::table(side, steps(claim, header.len())),
        public::table(side, words(claim, &header)),
        public::table(side, tallies(side, claim)),
        public::table(
            side,
            first_keys(claim).chain(listed.iter().flat_map(|listed| pieces(side, listed))),
        ),
    ]
}

/// The chain of rows starts after the header with no entries, and ends at the length with all of
/// them.
fn steps(claim: &Claim, header_len: usize) -> [(Step<F>, F); 2] {
    let step = |position: u64, entry: u64| {
        Step::between(F::new(position), F::new(entry), [F::ZERO, F::ONE])
    };
    [
        (step(header_len as u64, 0), F::ONE),
        (step(claim.length.into(), claim.counts.total()), F::NEG_ONE),
    ]
}

/// The header, and the padding marker where the length puts it.
fn words(claim: &Claim, header: &[u8]) -> impl Iterator<Item = (Word<F>, F)> {
    let bytes = header.iter().copied().enumerate().chain([(claim.length as usize, 1)]);
    bytes.map(|(at, byte)| {
        (
            Word { index: F::from_usize(at / WORD_BYTES) },
            F::new(u64::from(byte) << (8 * (at % WORD_BYTES))),
        )
    })
}

fn tallies(side: WhichManifest, claim: &Claim) -> impl Iterator<Item = (Tally<F>, F)> {
    Kind::ALL.into_iter().flat_map(move |kind| {
        Tier::ALL.map(|tier| {
            let enforced = F::from_bool(side == WhichManifest::Earlier && tier.is_enforced());
            let tally =
                Tally { kind: F::from_u8(kind as u8), tier: F::from_u8(tier as u8), enforced };
            (tally, -F::from_u32(claim.counts.0[kind as usize][tier as usize]))
        })
    })
}

/// A blank key, less than any other, stands before the first entry of each sorted run.
fn first_keys(claim: &Claim) -> impl Iterator<Item = (Piece<F>, F)> {
    let runs = match claim.layout {
        Layout::Canonical => [claim.counts.total(), 0],
        Layout::Soft3 => Kind::ALL.map(|kind| claim.counts.kind(kind)),
    };
    let starts = [0, runs[0]];
    (0..2).filter(move |&run| runs[run] > 0).map(move |run| {
        (
            Piece::chunk(
                F::new(starts[run]) - F::ONE,
                F::ZERO,
                F::from_usize(run),
                [F::ZERO; 3],
                F::ZERO,
            ),
            F::NEG_ONE,
        )
    })
}

/// A listed entry's chunks and tail are looked up. One of the earlier manifest also answers for its
/// break.
fn pieces(side: WhichManifest, Listed { position, entry: listed }: &Listed) -> Vec<(Piece<F>, F)> {
    let (entry, kind) = (F::from_u32(*position), F::from_u8(listed.key.kind() as u8));
    let chunk = |(depth, chunk)| {
        Piece::chunk(entry, F::from_usize(depth), kind, chunk_limbs(chunk).map(F::new), F::ZERO)
    };
    let limbs = limbs(&listed.fingerprint.0.map(u64::from)).map(F::new);
    let tail =
        Piece { entry, depth: F::new(TAIL_DEPTH), tag: F::from_u8(listed.tier as u8), limbs };
    let broken = Piece { entry, depth: F::new(BROKEN_DEPTH), tag: F::ZERO, limbs: [F::ZERO; 5] };
    let asked =
        key_chunks(&listed.key).enumerate().map(chunk).chain([tail]).map(|piece| (piece, F::ONE));
    asked.chain((side == WhichManifest::Earlier).then_some((broken, F::NEG_ONE))).collect()
}
