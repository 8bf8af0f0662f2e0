//! Varies all the fields of one variant together: to their least, their greatest, empty, and so on.

use std::collections::BTreeMap;

use super::explore::{Generator, enum_key};
use super::node::{Choice, Node, NodeKind, Style};
use super::scale::{self, moved};
use super::trial::Depth;

/// Text and bytes of this length need a second byte of length prefix, and pass a cap of 255 or 256.
pub(super) const LONG_TEXT: i128 = 260;
/// A long collection has this many parts. That many numbers need a second byte of length prefix
/// too.
const LONG_PARTS: usize = 260;
/// Shows trimming, case folding, escaping, and whether length counts bytes or characters.
const UNUSUAL_TEXT: &str = " A\u{e9}\"\\\n\u{1f600} ";

/// A new value for the part at a location.
pub(super) struct Edit {
    pub location: Vec<usize>,
    pub to: Node,
    /// If the value is refused, the nearest accepted one on the way to it will do.
    pub is_extreme: bool,
}

/// A part that can be varied.
struct Site<'a> {
    location: Vec<usize>,
    node: &'a Node,
    /// How many containers of the scope are around it. Containers of one level can change together.
    level: usize,
    is_checked: bool,
}

impl Site<'_> {
    fn extreme(&self, position: i128) -> Edit {
        Edit { location: self.location.clone(), to: moved(self.node, position), is_extreme: true }
    }

    fn exact(&self, to: Node) -> Edit {
        Edit { location: self.location.clone(), to, is_extreme: false }
    }

    fn with(&self, kind: NodeKind) -> Edit {
        self.exact(Node { kind, children: Vec::new(), ..*self.node })
    }

    fn least(&self) -> Option<Edit> {
        Some(self.extreme(match self.node.kind {
            NodeKind::Integer(integer) => integer.min,
            NodeKind::F32(_) => scale::position_of_f32(f32::MIN),
            NodeKind::F64(_) => scale::position_of_f64(f64::MIN),
            NodeKind::Bool(_) | NodeKind::Char(_) | NodeKind::Text(_) | NodeKind::Bytes(_) => 0,
            _ => return None,
        }))
    }

    fn greatest(&self) -> Option<Edit> {
        Some(self.extreme(match self.node.kind {
            NodeKind::Integer(integer) => integer.max,
            NodeKind::F32(_) => scale::position_of_f32(f32::MAX),
            NodeKind::F64(_) => scale::position_of_f64(f64::MAX),
            NodeKind::Char(_) => u32::from(char::MAX).into(),
            NodeKind::Text(_) | NodeKind::Bytes(_) => LONG_TEXT,
            NodeKind::Bool(_) => 1,
            _ => return None,
        }))
    }

    /// Empties the containers of a level.
    fn emptied(&self, level: usize) -> Option<Edit> {
        match self.node.kind {
            _ if self.level != level => None,
            _ if self.node.is_container() => Some(self.extreme(0)),
            _ if self.node.optional => {
                Some(self.exact(Node { omitted: true, ..self.node.clone() }))
            }
            _ => None,
        }
    }

    fn unusual(&self) -> Option<Edit> {
        match self.node.kind {
            NodeKind::Integer(integer) if integer.signed => Some(self.exact(moved(self.node, 0))),
            NodeKind::F32(_) | NodeKind::F64(_) => Some(self.exact(moved(self.node, 0))),
            NodeKind::Bytes(ref bytes) => Some(self.with(NodeKind::Bytes(vec![0xff; bytes.len()]))),
            NodeKind::Text(_) => Some(self.with(NodeKind::Text(UNUSUAL_TEXT.to_owned()))),
            _ => None,
        }
    }

    fn float(&self, value: f32) -> Option<Edit> {
        match self.node.kind {
            NodeKind::F32(_) => Some(self.with(NodeKind::F32(value))),
            NodeKind::F64(_) => {
                Some(self.with(NodeKind::F64(if value.is_nan() { f64::NAN } else { value.into() })))
            }
            _ => None,
        }
    }

    /// A hash map's order differs between runs or machines, so it keeps to one item.
    fn can_grow(&self, level: usize) -> bool {
        let is_hashed = ["HashMap<", "HashSet<"].iter().any(|name| {
            self.node.reader.split_inclusive('<').next().is_some_and(|outer| outer.ends_with(name))
        });
        self.level == level
            && self.node.is_collection()
            && !self.node.children.is_empty()
            && !is_hashed
    }
}

fn sites<'a>(root: &'a Node, scope: &[usize], skipped: &[Vec<usize>]) -> Vec<Site<'a>> {
    let is_checked = (0..scope.len()).any(|depth| root.at(&scope[..depth]).may_be_checked());
    // The level and whether it is checked, for the children of each part on the way down.
    let mut outer = vec![(0, is_checked)];
    let mut sites = Vec::new();
    root.walk(scope, &mut |node, location| {
        outer.truncate(location.len() - scope.len() + 1);
        let (level, is_checked) = outer[outer.len() - 1];
        let is_checked = is_checked || node.may_be_checked();
        outer.push((level + usize::from(node.is_container() || node.optional), is_checked));
        // The tag of an example is text, and other text would be another variant.
        let is_tag =
            matches!(node.kind, NodeKind::Text(_)) && node.type_name.ends_with("::__Field");
        let is_varied = !is_tag && !skipped.iter().any(|other| other == location);
        if is_varied {
            sites.push(Site { location: location.to_vec(), node, level, is_checked });
        }
        is_varied
    });
    sites
}

/// A label such as `Transfer = max (u32, 2 u64)`. It changes when a field is added or widened, and
/// not when renamed.
fn label(name: &str, change: &str, edits: &[Edit]) -> String {
    let mut counts = BTreeMap::new();
    for edit in edits {
        *counts.entry(scale::kind_name(&edit.to)).or_insert(0) += 1;
    }
    let counted =
        |(kind, count): (String, usize)| if count == 1 { kind } else { format!("{count} {kind}") };
    let kinds: Vec<String> = counts.into_iter().map(counted).collect();
    format!("{name} = {change} ({})", kinds.join(", "))
}

impl Generator<'_> {
    /// Records the variations of the part at `scope`, apart from what lies at the skipped
    /// locations.
    pub fn vary(&mut self, root: &Node, scope: &[usize], name: &str, skipped: &[Vec<usize>]) {
        let sites = sites(root, scope, skipped);
        let mut batch = |change: &str, edit: &dyn Fn(&Site<'_>) -> Option<Edit>| {
            self.batch(root, name, change, sites.iter().filter_map(edit).collect());
        };
        batch("min", &|site| site.least());
        batch("max", &|site| site.greatest());
        batch("unusual", &|site| site.unusual());
        batch("infinite", &|site| site.float(f32::INFINITY));
        batch("NaN", &|site| site.float(f32::NAN));
        let levels = sites.iter().map(|site| site.level).max().unwrap_or(0);
        for level in 0..=levels {
            let inner = "inner ".repeat(level);
            let emptied = sites.iter().filter_map(|site| site.emptied(level));
            self.batch(root, name, &format!("{inner}empty"), emptied.collect());
            self.grow(
                root,
                name,
                &inner,
                sites.iter().filter(|site| site.can_grow(level)).collect(),
            );
        }
        self.tell_apart(root, name, &sites);
        self.omit_defaults(root, name, &sites);
        self.vary_codes(
            root,
            name,
            &sites.iter().map(|site| &site.location[..]).collect::<Vec<_>>(),
        );
        for site in sites.iter().filter(|site| site.is_checked) {
            self.probe_check(root, &site.location);
        }
    }

    /// Records one sample with all of `edits`, if there are any.
    pub fn batch(
        &mut self,
        root: &Node,
        name: &str,
        change: &str,
        edits: Vec<Edit>,
    ) -> Option<Node> {
        if edits.is_empty() {
            return None;
        }
        self.label = label(name, change, &edits);
        self.apply(root, &edits)
    }

    /// Gives collections two descending items and a repeat, and then many items.
    fn grow(&mut self, root: &Node, name: &str, inner: &str, sites: Vec<&Site<'_>>) {
        let descending = |site: &&Site<'_>| {
            let mut to = moved(site.node, 2);
            // Items with no number or text in them can differ only in their variant.
            if let Some(last) = self.last_variant(&to.children[0]) {
                to.children[0].assign(&last);
            }
            if to.kind == NodeKind::List && !site.is_checked {
                to.children.push(to.children[1].clone());
            }
            site.exact(to)
        };
        let edits = sites.iter().map(descending).collect();
        let Some(grown) = self.batch(root, name, &format!("{inner}descending"), edits) else {
            return;
        };
        let long = sites
            .iter()
            .filter(|site| grown.at(&site.location).children.len() > 1)
            .filter_map(|site| {
                let length = LONG_PARTS / site.node.children[0].size();
                (length > 3).then(|| site.extreme(length as i128))
            });
        self.batch(root, name, &format!("{inner}long"), long.collect());
    }

    /// Another variant of an enum that was visited.
    fn last_variant(&self, node: &Node) -> Option<Node> {
        let NodeKind::Choice(choice @ Choice { style: Style::External | Style::Word, .. }) =
            node.kind
        else {
            return None;
        };
        let last = self.enums.get(&enum_key(node)?)?.as_ref()?;
        matches!(last.kind, NodeKind::Choice(other) if other.index != choice.index)
            .then(|| last.clone())
    }

    /// Gives any two flags or enums different values in some sample, by the bits of their
    /// positions.
    fn tell_apart(&mut self, root: &Node, name: &str, sites: &[Site<'_>]) {
        let mut flips: Vec<Edit> = Vec::new();
        for site in sites {
            if flips.last().is_some_and(|outer| site.location.starts_with(&outer.location)) {
                continue;
            }
            flips.extend(match site.node.kind {
                NodeKind::Bool(value) => Some(site.with(NodeKind::Bool(!value))),
                _ => self.last_variant(site.node).map(|last| site.exact(last)),
            });
        }
        if matches!(flips.as_slice(), [Edit { to: Node { kind: NodeKind::Bool(_), .. }, .. }]) {
            return;
        }
        for bit in 0..usize::BITS - flips.len().leading_zeros() {
            let chosen = flips.iter().enumerate().filter(|(index, _)| (index + 1) >> bit & 1 == 1);
            let edits = chosen.map(|(_, flip)| Edit {
                location: flip.location.clone(),
                to: flip.to.clone(),
                ..*flip
            });
            self.batch(root, name, &format!("mixed {}", bit + 1), edits.collect());
        }
    }

    /// Leaves out the fields that have a default. Only a format that names its fields can do so.
    fn omit_defaults(&mut self, root: &Node, name: &str, sites: &[Site<'_>]) {
        let is_field =
            |site: &&Site<'_>| !site.node.name.is_empty() && site.node.kind != NodeKind::Option;
        let fields: Vec<&Site<'_>> = sites.iter().filter(is_field).collect();
        let Some(longest) = fields.iter().map(|site| site.node.name).max_by_key(|name| name.len())
        else {
            return;
        };
        self.label = format!("{name} = default");
        let mut draft = root.clone();
        if self.names_fields.is_none() {
            let Ok(outcome) = self.run(&mut draft, Depth::Carry) else { return };
            let is_named =
                outcome.bytes.windows(longest.len()).any(|window| window == longest.as_bytes());
            // A short name can occur by chance, which only costs time.
            self.names_fields = Some(is_named);
        }
        let mut edits: Vec<Edit> = Vec::new();
        for site in fields.iter().filter(|_| self.names_fields == Some(true)).collect::<Vec<_>>() {
            let owner = root.at(&site.location[..site.location.len().saturating_sub(1)]).reader;
            let is_inside =
                edits.last().is_some_and(|outer| site.location.starts_with(&outer.location));
            if is_inside || (!owner.is_empty() && !self.listed.insert((owner, site.node.name))) {
                continue;
            }
            draft.at_mut(&site.location).omitted = true;
            if self.run(&mut draft, Depth::Build).is_ok() {
                edits.push(site.exact(draft.at(&site.location).clone()));
            }
            draft.at_mut(&site.location).omitted = false;
        }
        self.batch(root, name, "default", edits);
    }
}
