//! Leaves out of a draft what the codec cannot carry, and keeps the rest.

use super::UnsampledPart;
use super::explore::{Generator, choose};
use super::node::{Choice, Node, NodeKind, Style};
use super::path::{self, PathStep};
use super::trial::{Depth, TrialFailure};

impl Generator<'_> {
    /// Records a draft, without the containers that the codec cannot carry, such as a JSON map with
    /// struct keys.
    pub fn make_carriable(&mut self, root: &mut Node, scope: &[usize]) -> Result<(), TrialFailure> {
        let failure = match self.run(root, Depth::Carry) {
            Ok(outcome) => {
                self.record_typical(root, scope, outcome.bytes);
                return Ok(());
            }
            Err(failure) => failure,
        };
        // All are emptied, and then each is put back if the codec allows. An enum may need another
        // variant, too.
        let full = root.clone();
        let containers = full.select(scope, &Node::is_container);
        containers.iter().rev().for_each(|location| root.at_mut(location).children.clear());
        if self.run(root, Depth::Carry).is_err() && !self.switch_to_carried_variant(root, scope) {
            *root = full;
            return Err(failure);
        }
        let mut dropped: Vec<&[usize]> = Vec::new();
        for location in &containers {
            let steps = path::steps(&full, location);
            if dropped.iter().any(|outer| location.starts_with(outer))
                || !root.has(location, &steps)
            {
                continue;
            }
            let mut draft = root.clone();
            *draft.at_mut(location) = full.at(location).clone();
            let inner = containers
                .iter()
                .rev()
                .filter(|inner| inner.starts_with(location) && *inner != location);
            inner.for_each(|inner| draft.at_mut(inner).children.clear());
            match self.run(&mut draft, Depth::Carry) {
                Ok(_) => *root = draft,
                Err(failure) => {
                    dropped.push(location);
                    self.generated.uncarried.push(UnsampledPart {
                        path: path::render(&steps),
                        reason: failure.reason(),
                    });
                }
            }
        }
        let outcome = self.run(root, Depth::Carry)?;
        self.record_typical(root, scope, outcome.bytes);
        Ok(())
    }

    fn switch_to_carried_variant(&mut self, root: &mut Node, scope: &[usize]) -> bool {
        for location in root.select(scope, &|node| matches!(node.kind, NodeKind::Choice(_))) {
            let NodeKind::Choice(choice) = root.at(&location).kind else { continue };
            if choice.style == Style::Tag {
                continue;
            }
            for index in (0..choice.variants.len()).filter(|&index| index != choice.index).take(4) {
                let mut draft = root.clone();
                choose(&mut draft, &location, Choice { index, ..choice });
                if self.run(&mut draft, Depth::Carry).is_ok() {
                    *root = draft;
                    return true;
                }
            }
        }
        false
    }
}

impl Node {
    /// Whether a location still exists, with the same meaning.
    fn has(&self, location: &[usize], steps: &[PathStep]) -> bool {
        let exists =
            location.iter().try_fold(self, |node, &index| node.children.get(index)).is_some();
        exists && path::steps(self, location) == steps
    }
}
