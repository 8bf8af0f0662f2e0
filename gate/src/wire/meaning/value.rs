//! Compares two JSON views of the same bytes.
//!
//! A view lists its leaves in the order of the wire, so leaves are paired by position, whatever
//! wraps them. Their values must agree. Their names then tell a rename from a move.

use std::collections::BTreeSet;

use super::tree::{DebugNode, parse};
use super::{MeaningChange, Move};
use crate::json::Json;

/// How many leaves a report searches for the clearest difference, which takes quadratic time.
const MAX_SEARCHED: usize = 256;

/// A number, a string, `null` or an empty collection, or else the start of an array.
#[derive(Clone)]
pub struct Leaf<'a> {
    /// The fields and variants that lead to it.
    pub names: Vec<&'a str>,
    /// Those with the indices among them, as a report shows it.
    pub path: String,
    /// Its JSON.
    pub text: &'a str,
    /// For an array, how many items it has.
    pub length: Option<usize>,
}

/// Every leaf of a view, and every array before its items.
pub fn parts(view: &str) -> Vec<Leaf<'_>> {
    let mut parts = Vec::new();
    let root = Leaf { names: Vec::new(), path: String::new(), text: "", length: None };
    parse(view).items.iter().for_each(|item| collect(&item.value, root.clone(), &mut parts));
    parts
}

fn collect<'a>(node: &DebugNode<'a>, place: Leaf<'a>, parts: &mut Vec<Leaf<'a>>) {
    match node.bracket {
        None => return parts.push(Leaf { text: node.word, ..place }),
        Some(b'[') => {
            parts.push(Leaf { text: "[]", length: Some(node.items.len()), ..place.clone() })
        }
        _ if node.items.is_empty() => return parts.push(Leaf { text: "{}", ..place }),
        _ => {}
    }
    for (index, item) in node.items.iter().enumerate() {
        let mut inner = place.clone();
        match item.key.as_ref().map(|key| key.word.trim_matches('"')) {
            Some(name) => {
                inner.names.push(name);
                inner.path.extend([".", name]);
            }
            None => inner.path += &format!("[{index}]"),
        }
        collect(&item.value, inner, parts);
    }
}

fn leaves(view: &str) -> Vec<Leaf<'_>> {
    parts(view).into_iter().filter(|part| part.length.is_none_or(|length| length == 0)).collect()
}

/// Every sequence of names that leads somewhere in some view.
#[derive(Default)]
pub struct Names(BTreeSet<Vec<String>>);

impl Names {
    pub fn add(&mut self, view: &str) {
        let distinct: BTreeSet<_> = leaves(view).into_iter().map(|leaf| leaf.names).collect();
        for names in distinct {
            self.0.extend((1..=names.len()).map(|depth| owned(&names[..depth])));
        }
    }

    fn has(&self, names: &[&str]) -> bool {
        self.0.contains(&owned(names))
    }

    /// The paths that `other` lacks, though it has their owners.
    pub fn missing_from<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = String> {
        let has_owner =
            |names: &&Vec<String>| names.len() == 1 || other.0.contains(&names[..names.len() - 1]);
        self.0.difference(&other.0).filter(has_owner).map(|names| format!(".{}", names.join(".")))
    }
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

/// One value of a leaf, after the leaves with no value that come before it.
struct LeafValue<'a> {
    empty: Vec<&'a Leaf<'a>>,
    valued: Option<(&'a Leaf<'a>, String)>,
}

/// A string counts as its bytes and a bool as its number, so a type may change between these and
/// keep its meaning.
fn steps<'a>(leaves: &'a [Leaf<'a>]) -> Vec<LeafValue<'a>> {
    let (mut steps, mut empty) = (Vec::new(), Vec::new());
    for leaf in leaves {
        let values: Vec<String> = match leaf.text {
            "null" | "[]" | "{}" => Vec::new(),
            "false" => vec!["0".into()],
            "true" => vec!["1".into()],
            text => match Json::parse(text).and_then(Json::string) {
                Ok(string) => string.bytes().map(|byte| byte.to_string()).collect(),
                Err(_) => vec![text.into()],
            },
        };
        if values.is_empty() {
            empty.push(leaf);
        }
        for value in values {
            steps
                .push(LeafValue { empty: std::mem::take(&mut empty), valued: Some((leaf, value)) });
        }
    }
    steps.push(LeafValue { empty, valued: None });
    steps
}

/// Pairs each old leaf with the new one in its place, or else gives the old leaf at which the
/// values part.
fn pair<'a>(
    old: &'a [Leaf<'a>],
    new: &'a [Leaf<'a>],
) -> Result<Vec<[&'a Leaf<'a>; 2]>, [Option<&'a Leaf<'a>>; 2]> {
    let mut pairs = Vec::new();
    for (mut old, mut new) in steps(old).into_iter().zip(steps(new)) {
        if old.empty.len() != new.empty.len() {
            // A field that takes no room came or went, so those that stayed are no longer side by
            // side.
            let paths = |step: &LeafValue<'a>| -> BTreeSet<&'a str> {
                step.empty.iter().map(|it| &*it.path).collect()
            };
            let (old_paths, new_paths) = (paths(&old), paths(&new));
            old.empty.retain(|leaf| !new_paths.contains(&*leaf.path));
            new.empty.retain(|leaf| !old_paths.contains(&*leaf.path));
        }
        pairs.extend(old.empty.iter().zip(&new.empty).map(|(old, new)| [*old, *new]));
        match (&old.valued, &new.valued) {
            (None, None) => {}
            (Some((old, was)), Some((new, now))) if was == now => pairs.push([*old, *new]),
            _ => {
                return Err([old, new]
                    .map(|step| step.valued.map(|it| it.0).or(step.empty.first().copied())));
            }
        }
    }
    pairs.dedup_by(|one, other| one[0].names == other[0].names && one[1].names == other[1].names);
    Ok(pairs)
}

pub fn compare(old: &str, new: &str, before: &Names, today: &Names) -> MeaningChange {
    let (mut old, mut new) = (leaves(old), leaves(new));
    let mut renames = Vec::new();
    if old.len() == new.len() {
        renames.extend(
            old.iter_mut().zip(&mut new).filter_map(|(was, now)| equate_variant_and_code(was, now)),
        );
    }
    let pairs = match pair(&old, &new) {
        Ok(pairs) => pairs,
        Err(parting) => return MeaningChange::Moved(describe(&old, &new, parting)),
    };
    for [was, now] in pairs.into_iter().filter(|[was, now]| was.names != now.names) {
        let (lost, gained) = (only_in(&was.names, &now.names), only_in(&now.names, &was.names));
        let is_rename = !lost.is_empty() && !gained.is_empty();
        let have_traded_places = today.has(&was.names) && before.has(&now.names);
        let is_name_elsewhere =
            lives_on(&lost, was, now, before, today) || lives_on(&gained, now, was, today, before);
        if have_traded_places || (is_rename && is_name_elsewhere) {
            return MeaningChange::Moved(describe(&old, &new, [Some(was), Some(now)]));
        }
        if is_rename {
            renames.push((up_to(&was.names, &lost), up_to(&now.names, &gained)));
        }
    }
    if renames.is_empty() { MeaningChange::Restated } else { MeaningChange::Renamed(renames) }
}

/// Makes two leaves equal if one is a variant with no fields, and the other is the string or the
/// number in its place.
///
/// It returns a rename for a number, since only a person can say whether that is what the variant
/// stands for.
fn equate_variant_and_code<'a>(was: &mut Leaf<'a>, now: &mut Leaf<'a>) -> Option<(String, String)> {
    let rename = [&*was, &*now].map(|leaf| match leaf.text {
        "null" => leaf.path.clone(),
        code => format!("{} = {code}", leaf.path),
    });
    let (variant, code) = if was.text == "null" { (was, now) } else { (now, was) };
    let (name, _) = variant
        .names
        .split_last()
        .filter(|(_, owner)| variant.text == "null" && *owner == code.names)?;
    let is_number = code.text.parse::<i128>().is_ok() || code.text.parse::<bool>().is_ok();
    if is_number || code.text.trim_matches('"') == *name {
        *variant = code.clone();
    }
    is_number.then(|| rename.into())
}

fn only_in<'a>(these: &[&'a str], others: &[&str]) -> Vec<&'a str> {
    these.iter().copied().filter(|name| !others.contains(name)).collect()
}

/// The path as far as the last of the `changed` names.
fn up_to(names: &[&str], changed: &[&str]) -> String {
    let last = names.iter().rposition(|name| changed.contains(name)).unwrap_or_default();
    names.iter().take(last + 1).flat_map(|name| [".", name]).collect()
}

/// Whether one of `names`, which `leaf` has and its `partner` lacks, belongs to a neighbour of the
/// partner.
///
/// A neighbour that has the name on both sides is another field, which happens to be called the
/// same.
fn lives_on(
    names: &[&str],
    leaf: &Leaf<'_>,
    partner: &Leaf<'_>,
    own_side: &Names,
    other_side: &Names,
) -> bool {
    let shared =
        leaf.names.iter().zip(&partner.names).take_while(|(one, other)| one == other).count();
    let owners = (shared..partner.names.len()).map(|depth| &partner.names[..depth]);
    let mut neighbours =
        owners.flat_map(|owner| names.iter().map(move |&name| [owner, &[name]].concat()));
    neighbours.any(|path| {
        other_side.has(&path) && (leaf.names.starts_with(&path) || !own_side.has(&path))
    })
}

/// Speaks of a field that both views have, if one differs. Otherwise it speaks of the leaves at
/// which they part.
fn describe(old: &[Leaf<'_>], new: &[Leaf<'_>], [was, now]: [Option<&Leaf<'_>>; 2]) -> Move {
    let differing_namesake = |leaf: &Leaf<'_>| {
        let namesake = new
            .iter()
            .find(|other| other.path == leaf.path)
            .filter(|other| other.text != leaf.text)?;
        Some(Move {
            path: leaf.path.clone(),
            was: leaf.text.into(),
            now: namesake.text.into(),
            is_one_field: true,
        })
    };
    let lost = was.filter(|_| now.is_none()).map(|leaf| Move {
        path: leaf.path.clone(),
        was: leaf.text.into(),
        now: "nothing".into(),
        is_one_field: true,
    });
    was.into_iter()
        .chain(old.iter().take(MAX_SEARCHED))
        .find_map(differing_namesake)
        .or(lost)
        .unwrap_or_else(|| {
            let paths = [was, now].map(|leaf| leaf.map_or("", |leaf| &leaf.path));
            let shared = paths[0]
                .bytes()
                .zip(paths[1].bytes())
                .take_while(|(one, other)| one == other)
                .count();
            let owner = paths[0]
                .bytes()
                .take(shared + 1)
                .rposition(|byte| byte == b'.')
                .unwrap_or_default();
            let shown = |leaf: Option<&Leaf<'_>>| match leaf {
                None => "nothing".into(),
                Some(leaf) => match (
                    leaf.path.get(owner..).unwrap_or_default().trim_start_matches('.'),
                    leaf.text,
                ) {
                    ("", text) => text.into(),
                    (name, "null") => format!("`{name}`"),
                    (name, text) => format!("`{name}` = {text}"),
                },
            };
            Move {
                path: paths[0][..owner].into(),
                was: shown(was),
                now: shown(now),
                is_one_field: false,
            }
        })
}
