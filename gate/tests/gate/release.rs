//! Release policy, with no git.

use conformance_gate::release::*;
use conformance_manifest::{Digest, HashVersion, Manifest, Root, Scheme};

fn trailer_in(message: &str) -> Result<Option<Trailer>, TrailerError> {
    Trailer::find(&format!("object 0\ntype commit\ntag v1\n\n{message}"))
}

#[test]
fn a_line_names_its_hash_and_reads_back_however_it_is_typed() {
    for hash in HashVersion::ALL {
        let trailer = Trailer(Root::of(hash, b"manifest"));
        let line = trailer.to_string();
        assert!(line.ends_with(&format!(" {hash}")));
        for message in [
            line.clone(),
            format!("\u{feff}{line}\r\n"),
            format!("Release\n\n{line}  \n\nNotes: none\n{line}\n"),
            line.to_lowercase().replace(' ', "\t "),
        ] {
            assert_eq!(trailer_in(&message).unwrap(), Some(trailer), "{message}");
        }
    }
    let bare = trailer_in(&format!("Conformance-Root: {}", Digest([1; 32]))).unwrap().unwrap();
    assert_eq!(bare.0.hash, HashVersion::V0_4);
}

#[test]
fn a_quoted_line_is_no_root_and_an_unclear_one_is_an_error() {
    let [one, two] = [[1; 32], [2; 32]].map(|digest| Trailer(digest.into()).to_string());
    assert_eq!(trailer_in(&format!("> {one}\n")).unwrap(), None);
    for message in
        [format!("{one}\n{two}\n"), one[..40].to_string(), one.replace("hemera-0.4", "sha-256")]
    {
        assert!(trailer_in(&message).is_err(), "{message}");
    }
}

fn gpg_signature(kind: SignatureKind, trust: &str) -> TagSignature {
    let status = format!(
        "[GNUPG:] GOODSIG 5B5B publisher@example.org\n[GNUPG:] VALIDSIG 5B5B5B5B 2027-01-01 1 0 4 0 22 8 00 A1A1A1A1\n\
         [GNUPG:] TRUST_{trust} 0 pgp\n"
    );
    TagSignature::read(kind, &status)
}

#[test]
fn only_a_key_that_the_client_chose_counts() {
    let ssh = TagSignature::read(
        SignatureKind::Ssh,
        "Good \"git\" signature for a@b.org with ED25519 key SHA256:xY\n",
    );
    let [stranger, certified] =
        ["UNDEFINED", "FULLY"].map(|trust| gpg_signature(SignatureKind::OpenPgp, trust));
    let certificate = gpg_signature(SignatureKind::X509, "FULLY");
    let counts = |signers: &[&str], lists_ssh_signers| {
        let signers: Vec<_> = signers.iter().map(|signer| signer.to_string()).collect();
        let trust = ChosenKeys { signers: &signers, lists_ssh_signers };
        [&ssh, &stranger, &certified, &certificate]
            .map(|signature| trust.require(signature).is_ok())
    };
    assert_eq!(counts(&[], true), [true, false, false, false]);
    assert_eq!(counts(&[], false), [true, false, true, false]);
    for signer in ["a@b.org", "SHA256:xY"] {
        assert_eq!(counts(&["other", signer], true), [true, false, false, false]);
    }
    assert_eq!(counts(&["0xa1a1 A1A1"], true), [false, true, true, false]);
    assert_eq!(counts(&["5B:5B:5B:5B"], true), [false, true, true, true]);
    for signer in ["publisher@example.org", "5B5B", "SHA256:xy", ""] {
        assert_eq!(counts(&[signer], false), [false; 4], "{signer}");
    }
}

#[test]
fn a_message_cannot_disguise_the_kind_of_its_signature() {
    let object = "tag v1\n\n-----BEGIN SSH SIGNATURE-----\n-----BEGIN PGP SIGNATURE-----\n -----BEGIN SSH SIGNATURE-----";
    assert_eq!(SignatureKind::of(object), Some(SignatureKind::OpenPgp));
    assert_eq!(SignatureKind::of("tag v1\n\nunsigned\n"), None);
}

#[test]
fn a_proof_is_kept_if_it_serves_and_no_other_is_replaced_without_force() {
    let keep = |there: &str, here: &str, force| {
        let held = [("there", there), ("here", here)]
            .map(|(place, text)| Held { place, bytes: text.as_bytes() });
        let reuse = |bytes: &[u8]| bytes.starts_with(b"good").then_some(bytes.len());
        proof_to_keep(&held, reuse, force).map_err(|rival| rival.place)
    };
    assert_eq!(keep("good", "good", false), Ok(Some(4)));
    assert_eq!(keep("good", "good too", false), Err("here".into()));
    assert_eq!(keep("other", "good", false), Err("there".into()));
    assert_eq!(keep("other", "good", true), Ok(Some(4)));
    assert_eq!(keep("other", "other", true), Ok(None));
    assert_eq!(proof_to_keep(&[], |_| Some(()), false), Ok(None));
}

#[test]
fn breaks_share_a_proof_s_room_with_what_it_discloses() {
    let manifest = |byte: &str| {
        let entry = |name| format!("{name}@v1  tier=gamma  h{}", byte.repeat(32)).parse().unwrap();
        Manifest::new(Scheme::default(), ["one", "two"].map(entry).into()).unwrap()
    };
    let (old, new, all) = (manifest("01"), manifest("02"), ["*".parse().unwrap()]);
    assert_eq!(require_room_for_breaks(&old, &new, &[], 2), Ok(()));
    assert_eq!(
        require_room_for_breaks(&old, &new, &all, 3),
        Err(TooManyBreaks { breaks: 2, room: 1 })
    );
}

#[test]
fn a_proof_settles_only_what_it_shows() {
    let [one, two] = [1, 2].map(|byte| Digest([byte; 32]));
    let kept = ProofShows { since: Some(one), lists_breaks: false, answers_lookups: true };
    let broke = ProofShows { lists_breaks: true, ..kept };
    assert_eq!([kept.gap(None), kept.gap(Some(one)), broke.gap(None)], [None; 3]);
    for (gap, expected, leaves_a_verdict) in [
        (kept.gap(Some(two)), Unsettled::OtherStart(one), false),
        (ProofShows { since: None, ..kept }.gap(Some(one)), Unsettled::NoStability, false),
        (broke.gap(Some(one)), Unsettled::ListsBreaks, true),
        (
            ProofShows { answers_lookups: false, ..kept }.gap(Some(one)),
            Unsettled::Undisclosed,
            true,
        ),
    ] {
        assert_eq!((gap, expected.leaves_a_verdict()), (Some(expected), leaves_a_verdict));
    }
}
