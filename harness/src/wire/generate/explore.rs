//! Visits the type, each variant of each enum once, and collects the samples.

use std::collections::{BTreeMap, BTreeSet};

use super::filler::Filler;
use super::node::{Choice, Name, Node, NodeKind, Style, hash};
use super::path::{self, PathStep};
use super::trial::{Depth, Subject, TrialFailure, TrialResult};
use super::{Generated, Sample, UnsampledPart};

/// An enum: its Rust type, where that is known, and its variants.
type EnumKey = (Name, &'static [Name]);

pub(super) struct Generator<'a> {
    subject: &'a dyn Subject,
    pub filler: Filler,
    /// What is being tried, for reports of panics and hangs.
    pub label: String,
    /// The drafts of the examples.
    pub examples: Vec<Node>,
    /// The examples as their types write them, in both forms.
    written_examples: Vec<Node>,
    /// An accepted value of each type that refused an ordinary one.
    pub repaired: BTreeMap<Name, Node>,
    /// The parts that no repair reached, and why.
    pub unreached: Vec<(Vec<PathStep>, String)>,
    /// The positions at which a check was found to end. Other fields are likely to have the same
    /// check.
    pub edges: BTreeSet<i128>,
    /// The checked types whose values were listed already.
    pub listed: BTreeSet<(Name, Name)>,
    /// Whether the format writes the names of fields, once that is known.
    pub names_fields: Option<bool>,
    /// Each enum that was visited, with its last variant that was reached.
    pub enums: BTreeMap<EnumKey, Option<Node>>,
    labels: BTreeSet<String>,
    seen_bytes: BTreeSet<Vec<u8>>,
    panics: BTreeSet<String>,
    pub generated: Generated,
}

pub(super) fn enum_key(node: &Node) -> Option<EnumKey> {
    let NodeKind::Choice(choice) = node.kind else { return None };
    // A learnt enum has a Rust type only where it is outermost, so it is known by its variants.
    let owner = match choice.style {
        Style::Untagged(complaint) => complaint,
        _ if node.unhinted => "",
        _ => node.reader,
    };
    Some((owner, choice.variants))
}

/// Selects a variant, and returns the location of the part that holds its content.
pub(super) fn choose(root: &mut Node, location: &[usize], choice: Choice) -> Vec<usize> {
    root.at_mut(location).reshape(NodeKind::Choice(choice));
    match location.split_last() {
        Some((&index, parent)) if choice.style == Style::Tag => {
            root.at_mut(parent).children.truncate(index + 1);
            parent.to_vec()
        }
        _ => [location, &[0]].concat(),
    }
}

pub(super) fn generate(subject: &dyn Subject) -> Generated {
    let mut generator = Generator {
        subject,
        filler: Filler::default(),
        label: String::new(),
        examples: Vec::new(),
        written_examples: Vec::new(),
        repaired: BTreeMap::new(),
        unreached: Vec::new(),
        edges: BTreeSet::from([1]),
        listed: BTreeSet::new(),
        names_fields: None,
        enums: BTreeMap::new(),
        labels: BTreeSet::new(),
        seen_bytes: BTreeSet::new(),
        panics: BTreeSet::new(),
        generated: Generated::default(),
    };
    let names: Vec<String> =
        (0..subject.example_count()).filter_map(|index| generator.add_example(index)).collect();
    let mut root = Node::default();
    generator.label = "value = typical".to_owned();
    if generator.settle(&mut root, &[], 0) {
        generator.explore(root, &[], 0, "value");
    }
    // An example may hold what generation could not reach or see, so it is varied as well.
    for (example, name) in generator.examples.clone().into_iter().zip(names) {
        if !generator.unreached.is_empty() || example.any(&|node| node.unhinted) {
            generator.vary(&example, &[], &name, &[]);
        }
    }
    generator.finish()
}

impl Generator<'_> {
    /// Runs the user's code on a draft. A panic is reported once, under the first label that caused
    /// it.
    pub fn run(&mut self, draft: &mut Node, depth: Depth) -> Result<TrialResult, TrialFailure> {
        let result = self.subject.run(&self.label, draft, &mut self.filler, depth);
        if let Err(failure @ TrialFailure::Panicked(_)) = &result
            && self.panics.insert(self.label.clone())
        {
            let reason =
                format!("{}; make the decoder return an error for this value", failure.reason());
            self.generated.gaps.push(UnsampledPart { path: path::label(&self.label), reason });
        }
        result
    }

    /// Adds a sample under the present label, unless another has the same bytes.
    pub fn record(&mut self, bytes: Vec<u8>) {
        if !self.seen_bytes.insert(bytes.clone()) {
            return;
        }
        let mut label = path::label(&self.label);
        let mut count = 1;
        while !self.labels.insert(label.clone()) {
            count += 1;
            label = path::label(&format!("{} #{count}", self.label));
        }
        self.generated.samples.push(Sample { label, bytes });
    }

    /// Records a draft if it makes a sample.
    pub fn offer(&mut self, draft: &mut Node) -> bool {
        self.run(draft, Depth::Carry).map(|outcome| self.record(outcome.bytes)).is_ok()
    }

    /// Records an example, and returns its label if it has a draft. The label stays when examples
    /// are reordered.
    fn add_example(&mut self, index: usize) -> Option<String> {
        self.label = format!("example {}", index + 1);
        match self.subject.example_bytes(&self.label, index) {
            Ok(bytes) => {
                self.label = format!("example {:08x}", hash(0, &bytes) as u32);
                self.record(bytes);
            }
            Err(failure) => {
                let reason = format!("{}; give another example", failure.reason());
                self.generated.gaps.push(UnsampledPart { path: self.label.clone(), reason });
                return None;
            }
        }
        let forms: Vec<Node> = [false, true]
            .iter()
            .filter_map(|&readable| self.subject.example_draft(index, readable))
            .collect();
        self.written_examples.extend_from_slice(&forms);
        // Building the draft labels each part with its type.
        let draft = forms
            .into_iter()
            .find_map(|mut draft| self.run(&mut draft, Depth::Build).is_ok().then_some(draft));
        self.examples.push(draft?);
        Some(self.label.clone())
    }

    /// Covers the part at `scope` of an accepted draft, from its child `first` on.
    fn explore(&mut self, mut root: Node, scope: &[usize], first: usize, name: &str) {
        self.label = format!("{name} = typical");
        if let Err(failure) = self.make_carriable(&mut root, scope) {
            self.generated
                .uncarried
                .push(UnsampledPart { path: name.to_owned(), reason: failure.reason() });
        }
        // The content of a new enum is left to the visits of its variants, and so are the fields
        // before a tag.
        let mut skipped: Vec<Vec<usize>> =
            (0..first).map(|index| [scope, &[index]].concat()).collect();
        let mut new_enums = Vec::new();
        root.walk(scope, &mut |node, location| {
            if skipped.iter().any(|other| other == location) {
                return false;
            }
            let Some(key) =
                enum_key(node).filter(|key| key.1.len() > 1 && !self.enums.contains_key(key))
            else {
                return true;
            };
            self.enums.insert(key, None);
            new_enums.push(location.to_vec());
            skipped.push(location.to_vec());
            if let (Some(_), Some((&index, parent))) = (path::tag_of(node), location.split_last()) {
                skipped.extend(
                    (index..root.at(parent).children.len())
                        .map(|later| [parent, &[later]].concat()),
                );
            }
            false
        });
        for location in &new_enums {
            self.explore_variants(&root, location);
        }
        self.vary(&root, scope, name, &skipped);
    }

    fn explore_variants(&mut self, root: &Node, location: &[usize]) {
        let node = root.at(location);
        let (NodeKind::Choice(choice), Some(key)) = (&node.kind, enum_key(node)) else { return };
        let context = self.without_bystanders(root, location);
        let steps = path::steps(root, location);
        for (index, &variant) in
            choice.variants.iter().enumerate().filter(|(_, name)| !name.is_empty())
        {
            let mut draft = context.clone();
            let scope = choose(&mut draft, location, Choice { index, ..*choice });
            let is_tag = choice.style == Style::Tag;
            let first = if is_tag { location.last().map_or(0, |index| index + 1) } else { 0 };
            let name = path::render(
                &[&steps[..steps.len() - usize::from(is_tag)], &[PathStep::Variant(variant)]]
                    .concat(),
            );
            self.label = format!("{name} = typical");
            if !self.settle(&mut draft, &scope, first)
                || self.is_alias(&mut draft, &steps, choice, variant)
            {
                continue;
            }
            self.enums.insert(key, Some(draft.at(location).clone()));
            // The tag of a flattened enum can pass for an enum of its own, until fields appear
            // beside it.
            let parent = &location[..location.len().saturating_sub(1)];
            let siblings = context.at(parent).children.len();
            if !is_tag && draft.at(parent).children.len() > siblings {
                self.explore(draft, parent, siblings, &name);
            } else {
                self.explore(draft, &scope, first, &name);
            }
        }
    }

    /// serde lists aliases among the variants. An alias is written under another variant's name.
    fn is_alias(
        &mut self,
        draft: &mut Node,
        steps: &[PathStep],
        choice: &Choice,
        variant: Name,
    ) -> bool {
        let Ok(TrialResult { captured: Some(captured), .. }) = self.run(draft, Depth::Capture)
        else {
            return false;
        };
        let written = path::follow(&captured, steps);
        let is_other = |name: &str| name != variant && choice.variants.contains(&name);
        !matches!(choice.style, Style::Untagged(_))
            && written.into_iter().filter_map(path::variant_name).any(is_other)
    }

    /// Empties the containers that do not lead to a location, so that the samples of its variants
    /// stay small.
    fn without_bystanders(&mut self, root: &Node, location: &[usize]) -> Node {
        let mut lean = root.clone();
        let mut is_changed = false;
        root.walk(&[], &mut |node, other| {
            let is_bystander =
                node.is_container() && !node.children.is_empty() && !location.starts_with(other);
            if is_bystander {
                lean.at_mut(other).children.clear();
                is_changed = true;
            }
            !is_bystander && other != location
        });
        if !is_changed || self.run(&mut lean, Depth::Carry).is_ok() { lean } else { root.clone() }
    }

    /// A part that is only a new enum has no sample of its own: its variants have.
    pub fn record_typical(&mut self, root: &Node, scope: &[usize], bytes: Vec<u8>) {
        let is_new = |key: EnumKey| key.1.len() > 1 && !self.enums.contains_key(&key);
        if !enum_key(root.at(scope)).is_some_and(is_new) {
            self.record(bytes);
        }
    }

    fn finish(mut self) -> Generated {
        let mut reported = BTreeSet::new();
        for (steps, complaint) in &self.unreached {
            let path = path::render(steps);
            if !self.written_examples.iter().any(|example| covers(example, steps))
                && reported.insert(path.clone())
            {
                let reason = format!(
                    "no generated value is accepted ({complaint}); add an example that holds one"
                );
                self.generated.gaps.push(UnsampledPart { path, reason });
            }
        }
        self.generated
    }
}

/// Whether an example holds a value at the end of the steps, under each tag on the way.
fn covers(example: &Node, steps: &[PathStep]) -> bool {
    let has_tag = |step: &PathStep| match *step {
        PathStep::Inline(tag) if !tag.starts_with('(') => {
            example.any(&|node| path::variant_name(node) == Some(tag))
        }
        _ => true,
    };
    let is_present = |node: &&Node| !matches!(node.kind, NodeKind::Option);
    path::follow(example, steps).iter().any(is_present) && steps.iter().all(has_tag)
}
