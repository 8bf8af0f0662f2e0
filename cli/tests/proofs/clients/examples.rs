use conformance_verifier::{Digest, Entry, HashVersion, Key, Limits, Lookup, Root, StabilityError, Tier};
use conformance_verifier::{compare_manifests, verify_chain, verify_conformance, verify_manifest, verify_stability};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROOT: &str = "h8c566af035dbcf174d9dc53071f08c45824a4f331a81e72eb89858ea778eece5";
const PREVIOUS_ROOT: &str = "h9bef6974a54f09935cfd838851dfc29f6a4e5474f5dd1fb42c0a2c63de5f62ac";
const ORDER: &str = "shop::Order@v1  tier=delta  h08050b8f6c7e24a7ad6d48a1046cb127fa0f682a2078dddde26d4f5c25609de2";

pub fn check_the_root(release_proof: &[u8]) -> Result {
    let release = verify_conformance(ROOT.parse::<Digest>()?, release_proof)?;
    assert_eq!(release.counts().total(), 20);
    assert_eq!(release.counts().tier(Tier::Epsilon), 4);
    assert_eq!(release.security_bits(), Some(127));
    release.require_label("shop 1.1")?;
    Ok(())
}

pub fn require_an_entry(release_proof: &[u8]) -> Result {
    let release = verify_conformance(ROOT.parse::<Digest>()?, release_proof)?;
    release.require(&ORDER.parse::<Entry>()?)?;
    release.require_absent(&"shop::Order@v3".parse()?)?;
    Ok(())
}

pub fn look_up_keys(release_proof: &[u8]) -> Result {
    let release = verify_conformance(ROOT.parse::<Digest>()?, release_proof)?;
    assert!(matches!(release.lookup(&Key::mechanism("pay::charge@v1", "declined")?), Lookup::Present(_)));
    assert_eq!(release.lookup(&Key::encoding("pay::Coin@v1")?), Lookup::Absent);
    assert_eq!(release.lookup(&Key::encoding("wire::Hello@v1")?), Lookup::Undisclosed);

    let Lookup::Present(all) = release.query(&"pay::*".parse()?) else { return Err("pay::* is not shown".into()) };
    assert_eq!(all.len(), 5);
    Ok(())
}

pub fn move_to_a_new_root(release_proof: &[u8]) -> Result {
    let release = verify_stability(PREVIOUS_ROOT.parse::<Digest>()?, ROOT.parse::<Digest>()?, release_proof)?;
    release.require(&ORDER.parse()?)?;
    Ok(())
}

pub fn accept_some_breaks(rollback_proof: &[u8]) -> Result {
    let order: Entry = ORDER.parse()?;
    match verify_stability(ROOT.parse::<Digest>()?, PREVIOUS_ROOT.parse::<Digest>()?, rollback_proof) {
        Ok(_) => Ok(()),
        Err(StabilityError::Broken(broken)) if broken.entries().iter().all(|entry| entry.key != order.key) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

pub fn compare_two_releases(release_manifest: &[u8], previous_manifest: &[u8]) -> Result {
    let (from, to) = (ROOT.parse::<Digest>()?, PREVIOUS_ROOT.parse::<Digest>()?);
    let rollback = match compare_manifests(from, release_manifest, to, previous_manifest) {
        Ok(release) => release,
        Err(StabilityError::Broken(broken)) => broken.release().clone(),
        Err(error) => return Err(error.into()),
    };
    rollback.require_kept(&["shop::Order@v1".parse()?, "pay::Card@v1".parse()?])?;
    assert!(rollback.require_kept(&["shop::Receipt@v1".parse()?]).is_err());
    Ok(())
}

pub fn follow_a_chain(release_proof: &[u8], rollback_proof: &[u8]) -> Result {
    let (from, to) = (PREVIOUS_ROOT.parse::<Digest>()?, ROOT.parse::<Digest>()?);
    match verify_chain(from, to, &[release_proof, rollback_proof, release_proof]) {
        Ok(_) => Ok(()),
        Err(StabilityError::Broken(broken)) => Ok(broken.release().require_unbroken(&["shop::Order@v1".parse()?])?),
        Err(error) => Err(error.into()),
    }
}

pub fn set_limits(release_proof: &[u8]) -> Result {
    let limits = Limits::default().with_max_bytes(1 << 20).with_max_listed(1000);
    limits.verify_conformance(ROOT.parse::<Digest>()?, release_proof)?;
    Ok(())
}

pub fn choose_the_hash(release_proof: &[u8]) -> Result {
    let digest = ROOT.parse()?;
    verify_conformance(Root { hash: HashVersion::V0_4, digest }, release_proof)?;
    assert!(verify_conformance(Root { hash: HashVersion::V0_3, digest }, release_proof).is_err());
    Ok(())
}

pub fn do_without_a_proof(release_manifest: &[u8]) -> Result {
    let release = verify_manifest(ROOT.parse::<Digest>()?, release_manifest)?;
    release.require(&ORDER.parse()?)?;
    assert_eq!(release.lookup(&Key::encoding("wire::Hello@v2")?), Lookup::Absent);
    Ok(())
}
