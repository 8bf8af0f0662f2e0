//! A publisher makes four releases with the shipped script, and a client asks every question of
//! them.
//!
//! If `CONFORMANCE_STORY` names a folder, the assets and `expected.json` are left there for the
//! JavaScript test.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use conformance_verifier::{
    Digest, Entry, StabilityError, Verified, compare_manifests, verify_chain, verify_manifest,
    verify_stability,
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::project::{CHECKOUT, COMMAND, Project, Ran};
use crate::publisher::Publisher;

/// Each release, the one that it must be proved since, and its entries as `NAME=TIER=FINGERPRINT`.
const RELEASES: [(&str, Option<&str>, &str); 4] = [
    ("v1.0", None, "Order=gamma=1 Draft=alpha=1"),
    ("v1.1", Some("v1.0"), "Order=gamma=1 Draft=alpha=2 Cart=delta=1"),
    ("v2.0-rc.1", Some("v1.1"), "Order=gamma=1 Cart=delta=2"),
    ("v2.0", Some("v1.1"), "Order=epsilon=1 Cart=delta=2 Gift=gamma=1"),
];
const NAMES: [&str; 5] = ["Order", "Draft", "Cart", "Gift", "Never"];

#[derive(Serialize)]
struct Release {
    tag: &'static str,
    since: Option<&'static str>,
    root: Digest,
    #[serde(skip)]
    entries: Vec<Entry>,
    #[serde(skip)]
    proof: Vec<u8>,
    #[serde(skip)]
    manifest: Vec<u8>,
}

impl Release {
    /// The plain answer, which every way of asking must give.
    fn keeps(&self, old: &Entry) -> bool {
        self.entries.iter().any(|new| {
            new.key == old.key && new.fingerprint == old.fingerprint && new.tier >= old.tier
        })
    }
}

fn entry(short: &str) -> Entry {
    let [name, tier, digit] = short.split('=').collect::<Vec<_>>()[..] else { panic!("{short}") };
    format!("shop::{name}@v1  tier={tier}  h{}", digit.repeat(64)).parse().unwrap()
}

/// Tags a release and runs the script on it in a checkout such as CI makes.
fn publish(
    it: &Publisher,
    assets: &Path,
    (tag, since, entries): (&'static str, Option<&'static str>, &str),
) -> Release {
    let entries: Vec<_> = entries.split(' ').map(entry).collect();
    let root =
        it.release(tag, &entries.iter().map(|entry| entry.line() + "\n").collect::<String>());
    let ci = it.cloned(tag, &format!("--depth=1 --no-tags --branch {tag}"));
    it.git(&format!("-C {ci} tag --force {tag} HEAD"));

    let [proof, manifest] = ["proof", "manifest"].map(|kind| assets.join(format!("{tag}.{kind}")));
    let path =
        format!("{}:{}", Path::new(COMMAND).parent().unwrap().display(), env::var("PATH").unwrap());
    let mut script =
        it.command("bash", &format!("'{CHECKOUT}/examples/release/attach-proof.sh' {tag}"));
    script.args([
        "--snapshots",
        "snaps",
        "--proof",
        if since.is_some() { "fast" } else { "small" },
    ]);
    script.arg("--output").arg(&proof).arg("--export").arg(&manifest);
    Ran::of(script.current_dir(it.path(&ci)).env("PATH", path)).exits(0);
    let (proof, manifest) = (fs::read(proof).unwrap(), fs::read(manifest).unwrap());
    Release { tag, since, root: root.parse().unwrap(), entries, proof, manifest }
}

/// Asks a release for every line that any release has, and for the absence of every name.
fn look_up(it: &Publisher, client: &str, release: &Release, all: &[Release]) -> Vec<Value> {
    let verified = verify_manifest(release.root, &release.manifest).unwrap();
    let mut questions = Vec::new();
    for line in
        all.iter().flat_map(|other| &other.entries).map(Entry::line).collect::<BTreeSet<_>>()
    {
        let pinned = line.parse().unwrap();
        assert_eq!(verified.require(&pinned).is_ok(), release.keeps(&pinned));
        questions.push(("expect", line, release.keeps(&pinned)));
    }
    for name in NAMES.map(|name| format!("shop::{name}@v1")) {
        let is_absent = release.entries.iter().all(|entry| entry.key.text() != name);
        assert_eq!(verified.require_absent(&name.parse().unwrap()).is_ok(), is_absent);
        questions.push(("absent", name, is_absent));
    }
    for met in [true, false] {
        let asked = questions.iter().filter(|question| question.2 == met);
        let options: String =
            asked.clone().map(|(option, value, _)| format!(" --{option} '{value}'")).collect();
        let ran = it.run_in(
            client,
            &format!("verify --tag {} --fetch origin --json{options}", release.tag),
        );
        let verdict = ran.exits(i32::from(!met)).json();
        let answers: Vec<_> = verdict["requirements"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["met"].as_bool())
            .collect();
        assert_eq!(answers, vec![Some(met); asked.count()], "{verdict}");
    }
    let to_json = |(option, value, met)| json!({ "tag": release.tag, "option": option, "value": value, "met": met });
    questions.into_iter().map(to_json).collect()
}

fn names<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<String> {
    entries.into_iter().map(|entry| entry.key.text()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn breaks(checked: Result<Verified, StabilityError>) -> Vec<String> {
    match checked {
        Ok(_) => Vec::new(),
        Err(StabilityError::Broken(broken)) => names(broken.entries()),
        Err(error) => panic!("{error}"),
    }
}

/// The releases whose proofs lead from `old` to `new`, in order. It is empty if none do.
fn chain<'a>(old: &Release, new: &'a Release, all: &'a [Release]) -> Vec<&'a Release> {
    let previous = |release: &&Release| all.iter().find(|other| Some(other.tag) == release.since);
    let mut back: Vec<_> = std::iter::successors(Some(new), previous).collect();
    back.truncate(back.iter().position(|release| release.tag == old.tag).unwrap_or(0));
    back.into_iter().rev().collect()
}

fn broken_between(old: &Release, new: &Release) -> Vec<String> {
    names(old.entries.iter().filter(|entry| entry.tier.is_enforced() && !new.keeps(entry)))
}

fn compare(it: &Publisher, client: &str, old: &Release, new: &Release, all: &[Release]) -> Value {
    let broken = broken_between(old, new);
    let ran = it.run_in(
        client,
        &format!("verify --tag {} --since {} --fetch origin --json", new.tag, old.tag),
    );
    let verdict = ran.exits(i32::from(!broken.is_empty())).json();
    let listed: Vec<_> = verdict["broken"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap())
        .collect();
    assert_eq!(listed, broken, "{verdict}");
    let is_proved = new.since == Some(old.tag);
    assert_eq!(verdict["source"] == "proof", is_proved && broken.is_empty(), "{verdict}");

    assert_eq!(breaks(compare_manifests(old.root, &old.manifest, new.root, &new.manifest)), broken);
    if is_proved {
        assert_eq!(breaks(verify_stability(old.root, new.root, &new.proof)), broken);
    }
    let chain = chain(old, new, all);
    // A chain cannot show that what broke along the way was not yet in the first release.
    let starts = std::iter::once(old).chain(chain.iter().copied());
    let chain_passes = starts.zip(&chain).all(|(start, end)| broken_between(start, end).is_empty());
    if !chain.is_empty() {
        let proofs: Vec<_> = chain.iter().map(|release| release.proof.as_slice()).collect();
        assert_eq!(breaks(verify_chain(old.root, new.root, &proofs)).is_empty(), chain_passes);
    }
    let chain: Vec<_> = chain.iter().map(|release| release.tag).collect();
    json!({ "old": old.tag, "new": new.tag, "broken": broken, "chain": chain, "chain_passes": chain_passes })
}

#[test]
fn a_client_gets_the_right_answer_for_every_pair_of_releases_and_any_key() {
    let it = Publisher::of(Project::new(&[]));
    let assets =
        env::var_os("CONFORMANCE_STORY").map_or_else(|| it.path("away/assets"), PathBuf::from);
    let assets = std::path::absolute(assets).unwrap();
    fs::create_dir_all(&assets).unwrap();
    let all = RELEASES.map(|release| publish(&it, &assets, release));

    let client = it.cloned("client", "--depth=1 --no-tags");
    let (mut lookups, mut pairs) = (Vec::new(), Vec::new());
    for new in &all {
        pairs.extend(all.iter().map(|old| compare(&it, &client, old, new, &all)));
        lookups.extend(look_up(&it, &client, new, &all));
    }
    it.git(&format!("-C {client} rev-parse --is-shallow-repository")).says("true");
    let expected = json!({ "releases": all, "lookups": lookups, "pairs": pairs });
    fs::write(assets.join("expected.json"), expected.to_string()).unwrap();
}
