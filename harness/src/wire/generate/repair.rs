//! Changes a draft until its type accepts it.

use super::complaint::{Complaint, RefusedDraft};
use super::explore::{Generator, choose};
use super::node::{Choice, Node, NodeKind, Style};
use super::path::{self, PathStep};
use super::trial::Depth;
use super::{guess, learn};

/// The most repairs that one draft gets.
const REPAIRS: usize = 2_000;
/// The most times beyond the usual that a type may lie within itself.
const EXTRA_DEPTH: usize = 3;
/// The most guesses that one refusal gets.
const GUESSES: usize = 4_000;

impl Generator<'_> {
    /// Fills the holes at `scope`, from its child `first` on, and says whether the draft is now
    /// accepted.
    pub fn settle(&mut self, root: &mut Node, scope: &[usize], first: usize) -> bool {
        // The scope may itself lie within a type that it holds, and then it needs more depth.
        let start = root.clone();
        let endless = Complaint::Endless.to_string();
        for extra_depth in 0..=EXTRA_DEPTH {
            self.filler.extra_depth = extra_depth;
            let known = self.unreached.len();
            if self.settle_once(root, scope, first) {
                return true;
            }
            if extra_depth == EXTRA_DEPTH
                || self.unreached[known..].last().is_none_or(|gap| gap.1 != endless)
            {
                break;
            }
            self.unreached.pop();
            root.clone_from(&start);
        }
        false
    }

    fn settle_once(&mut self, root: &mut Node, scope: &[usize], first: usize) -> bool {
        self.filler.taken = 0;
        let filled = self.filler.filled.clone();
        let mut is_settled = false;
        for repairs in 0.. {
            let Some(refusal) = self.refusal(root) else {
                if self.learn_optional_fields(root, scope) && repairs < REPAIRS {
                    continue;
                }
                is_settled = true;
                break;
            };
            if repairs >= REPAIRS {
                self.unreached.push((scope_steps(root, scope), refusal.complaint.to_string()));
                break;
            }
            if !self.repair(root, scope, first, &refusal) {
                break;
            }
        }
        if !is_settled {
            self.filler.filled = filled;
        }
        is_settled
    }

    pub fn refusal(&mut self, root: &mut Node) -> Option<RefusedDraft> {
        self.run(root, Depth::Build).err().map(|failure| failure.into_refusal())
    }

    fn repair(
        &mut self,
        root: &mut Node,
        scope: &[usize],
        first: usize,
        refusal: &RefusedDraft,
    ) -> bool {
        let mut location = refusal.location.clone();
        let complaint = learn::relevant(root, refusal).last().unwrap_or(&refusal.complaint).clone();
        if let Some(endless) = learn::endless(root, refusal, self.filler.extra_depth) {
            location = endless;
        } else if complaint != Complaint::Endless {
            if self.learn(root, refusal) || repair_struct(root.at_mut(&location), &complaint) {
                return true;
            }
            // A check around the scope may change only what is inside it.
            if !location.starts_with(scope) {
                location = scope.to_vec();
            }
            if complaint != Complaint::Panic && self.guess(root, &location, scope, refusal) {
                return true;
            }
            // Where the type buffers its input, the refusal is of the part that was added last.
            if root.at(&location).any(&|node| node.unhinted) {
                let is_leaf =
                    |node: &Node| node.children.is_empty() && path::tag_of(node).is_none();
                let leaves = root.select(&location, &is_leaf);
                let last = leaves.into_iter().rfind(|leaf| root.at(leaf).kind != NodeKind::Unit);
                location = last.unwrap_or(location);
            }
            // An enum with no variants has no values to miss, and a panic is reported as it
            // happens.
            if complaint != Complaint::UnknownVariant(&[]) && complaint != Complaint::Panic {
                self.unreached.push((scope_steps(root, &location), complaint.to_string()));
            }
            return self.retreat(root, &location, scope, first);
        }
        let has_retreated = self.retreat(root, &location, scope, first);
        if !has_retreated {
            self.unreached.push((scope_steps(root, scope), Complaint::Endless.to_string()));
        }
        has_retreated
    }

    /// Tries other values for the refused part, until the refusal is gone or concerns another part.
    fn guess(
        &mut self,
        root: &mut Node,
        location: &[usize],
        scope: &[usize],
        refusal: &RefusedDraft,
    ) -> bool {
        let original = root.at(location).clone();
        let is_whole = location == refusal.location
            && (location != scope || !matches!(original.kind, NodeKind::OpenStruct));
        let known = self.repaired.get(original.type_name).filter(|_| is_whole).cloned();
        let examples = self.examples.clone();
        let message =
            learn::relevant(root, refusal).last().map(Complaint::to_string).unwrap_or_default();
        let guesses =
            known.into_iter().chain(guess::guesses(&original, is_whole, &examples, &message));
        for guess in guesses.take(GUESSES) {
            root.at_mut(location).assign(&guess);
            let is_better = self.refusal(root).is_none_or(|next| {
                let has_moved = !next.location.starts_with(&refusal.location)
                    && next.complaint != Complaint::Panic;
                let wants_more =
                    matches!(learn::relevant(root, &next).last(), Some(Complaint::MissingField(_)));
                has_moved || (wants_more && next.heard != refusal.heard)
            });
            if is_better {
                if is_whole && guess::is_one_type(original.type_name) && !original.unhinted {
                    self.repaired.insert(original.type_name, guess);
                }
                return true;
            }
        }
        *root.at_mut(location) = original;
        false
    }

    /// Goes round a part, by the nearest container that can be empty or enum that has another
    /// variant.
    fn retreat(
        &mut self,
        root: &mut Node,
        location: &[usize],
        scope: &[usize],
        first: usize,
    ) -> bool {
        if !location.starts_with(scope) {
            return false;
        }
        for depth in (scope.len()..=location.len()).rev() {
            let mut outer = location[..depth].to_vec();
            let node = root.at_mut(&outer);
            if depth < location.len() && node.is_container() {
                node.children.clear();
                return true;
            }
            if depth > scope.len() && node.optional {
                node.omitted = true;
                return true;
            }
            let earliest = if depth == scope.len() { first } else { 0 };
            let tag = node.children.iter().rposition(|child| path::tag_of(child).is_some());
            outer.extend(tag.filter(|&index| index >= earliest));
            if let NodeKind::Choice(choice) = root.at(&outer).kind
                && choice.abandoned + 1 < choice.variants.len()
                && (choice.style != Style::Tag || outer.len() > depth)
            {
                let index = (choice.index + 1) % choice.variants.len();
                self.filler.first_variants.insert(choice.variants, index);
                choose(root, &outer, Choice { index, abandoned: choice.abandoned + 1, ..choice });
                return true;
            }
        }
        false
    }
}

/// The steps to a part, and to its variant if a tag selects one.
fn scope_steps(root: &Node, location: &[usize]) -> Vec<PathStep> {
    let mut steps = path::steps(root, location);
    steps.extend(root.at(location).children.iter().filter_map(path::tag_of).map(PathStep::Inline));
    steps
}

/// Repairs what serde's list of a struct's fields got wrong.
fn repair_struct(node: &mut Node, complaint: &Complaint) -> bool {
    match (&node.kind, complaint) {
        // The list holds aliases too. The field that was refused is the first that is still a hole.
        (NodeKind::Struct, Complaint::DuplicateField(name)) => {
            let refused =
                node.children.iter().position(|field| matches!(field.kind, NodeKind::Hole));
            let Some(index) = refused.filter(|&index| index > 0) else { return false };
            node.children.remove(index);
            if node.children[index - 1].name != *name {
                node.children[index - 1] = node.field(name);
            }
            true
        }
        // A hand-written visitor may read its fields by position only.
        (NodeKind::Struct, Complaint::NoMap) => {
            node.kind = NodeKind::Tuple;
            true
        }
        _ => false,
    }
}
