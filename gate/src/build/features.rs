//! The features of the packages in a build, read from what `cargo tree` prints.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

/// The options under which `cargo tree` prints what [`Resolved::parse`] reads.
pub const TREE_OPTIONS: [&str; 2] = ["--prefix=depth", "--format=|{f}|{p}"];

/// Our own libraries that a crate may ship with. No feature of theirs, or of what they use, changes
/// an encoding.
pub const OWN_LIBRARIES: [&str; 4] =
    ["conformance", "conformance-derive", "conformance-encoding", "conformance-hemera"];

/// A package in a build.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Package {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Its folder, if it is a member or a path dependency.
    pub folder: Option<String>,
    /// Whether it is built for a procedural macro. Cargo chooses the features of that copy apart.
    pub for_macro: bool,
}

/// One feature of one package. It is shown as `PACKAGE/FEATURE`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feature {
    /// The package.
    pub package: Package,
    /// The feature's name.
    pub name: String,
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.package.name, self.name)
    }
}

/// The packages of a build, each with its features.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resolved {
    features: BTreeMap<Package, BTreeSet<String>>,
    /// The packages that a member or a path dependency names itself.
    direct: BTreeSet<Package>,
}

/// A line that `cargo tree` should not have printed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read this line of `cargo tree`: {0}")]
pub struct TreeError(String);

impl Resolved {
    /// Reads a tree whole.
    pub fn parse(tree: &str) -> Result<Self, TreeError> {
        Self::parse_without(tree, &[])
    }

    /// Reads the tree of what a crate ships, less what only [`OWN_LIBRARIES`] bring in.
    pub fn parse_shipped(tree: &str) -> Result<Self, TreeError> {
        Self::parse_without(tree, &OWN_LIBRARIES)
    }

    fn parse_without(tree: &str, left_out: &[&str]) -> Result<Self, TreeError> {
        // Cargo prints a package's dependencies only the first time, so the tree is read as a graph
        // and then walked.
        let mut children: BTreeMap<Option<&str>, Vec<&str>> = BTreeMap::new();
        let mut ancestors = Vec::new();
        for line in tree.lines().filter(|line| !line.is_empty()) {
            let malformed = || TreeError(line.into());
            let (depth, node) =
                line.trim_end_matches(" (*)").split_once('|').ok_or_else(malformed)?;
            ancestors.truncate(depth.parse().map_err(|_| malformed())?);
            children.entry(ancestors.last().copied()).or_default().push(node);
            ancestors.push(node);
        }
        let children_of = |node| children.get(&node).into_iter().flatten().copied();

        let mut resolved = Self::default();
        let mut visited = BTreeSet::new();
        let mut waiting: Vec<(&str, Option<Package>)> =
            children_of(None).map(|root| (root, None)).collect();
        while let Some((node, parent)) = waiting.pop() {
            let (mut package, features) = parse_node(node).ok_or_else(|| TreeError(node.into()))?;
            if let Some(parent) = &parent {
                if left_out.contains(&package.name.as_str()) {
                    continue;
                }
                package.for_macro |= parent.for_macro;
                resolved.direct.extend(parent.folder.is_some().then(|| package.clone()));
            } else {
                // A member that is itself a macro runs its unit tests like any other.
                package.for_macro = false;
            }
            if visited.insert((node, package.for_macro)) {
                waiting.extend(children_of(Some(node)).map(|child| (child, Some(package.clone()))));
                resolved.features.entry(package).or_default().extend(features);
            }
        }
        Ok(resolved)
    }

    /// Whether the build holds a package of this name.
    pub fn has(&self, name: &str) -> bool {
        self.features.keys().any(|package| package.name == name)
    }

    /// The folders of the members and path dependencies.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.features.keys().filter_map(|package| package.folder.as_deref())
    }

    /// The features that `larger` gives to this build's packages and `smaller` does not, if they
    /// could change bytes.
    pub fn added(&self, smaller: &Self, larger: &Self) -> BTreeSet<Feature> {
        let mut added = BTreeSet::new();
        for package in self.features.keys() {
            let is_new = |feature: &Feature| !smaller.features_of(package).any(|it| it == *feature);
            added.extend(larger.features_of(package).filter(is_new));
        }
        added
    }

    /// The features of the published crates that the project names itself, if they could change
    /// bytes.
    pub fn of_direct_dependencies(&self) -> impl Iterator<Item = Feature> {
        self.direct
            .iter()
            .filter(|package| package.folder.is_none())
            .flat_map(|package| self.features_of(package))
    }

    fn features_of(&self, package: &Package) -> impl Iterator<Item = Feature> {
        // In published crates, `std` and `alloc` only add items, and the features of a macro's
        // parser add syntax.
        let is_local = package.folder.is_some();
        let adds_only = |name: &str| package.for_macro || name == "std" || name == "alloc";
        let matters = move |name: &&String| *name != "default" && (is_local || !adds_only(name));
        let names = self.features.get(package).into_iter().flatten().filter(matters);
        names.map(|name| Feature { package: package.clone(), name: name.clone() })
    }
}

/// Reads `FEATURES|NAME VERSION`, which ` (proc-macro)` and then ` (SOURCE)` may follow.
fn parse_node(node: &str) -> Option<(Package, Vec<String>)> {
    let (features, package) = node.split_once('|')?;
    let mut words = package.splitn(3, ' ');
    let (name, version, rest) = (words.next()?, words.next()?, words.next().unwrap_or_default());
    let after_macro = rest.strip_prefix("(proc-macro)");
    let source = after_macro
        .unwrap_or(rest)
        .trim_start()
        .strip_prefix('(')
        .and_then(|it| it.strip_suffix(')'));
    let folder = source.filter(|source| Path::new(source).has_root()).map(String::from);
    let package = Package {
        name: name.into(),
        version: version.into(),
        folder,
        for_macro: after_macro.is_some(),
    };
    Some((package, features.split(',').filter(|name| !name.is_empty()).map(String::from).collect()))
}
