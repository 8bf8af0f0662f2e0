//! Checking the selected members' pins against the dependencies that cargo resolves.

use anyhow::Result;
use conformance_gate::check::Check;
use conformance_gate::pins::PinFile;

use super::GateArgs;
use crate::cargo::Dependencies;
use crate::workspace::{Workspace, package_folder};

pub fn review(workspace: &Workspace, args: &GateArgs, check: &mut Check) -> Result<()> {
    let dependencies = Dependencies::of(workspace, &args.build);
    for member in args.selection.members(workspace)? {
        for file in PinFile::read_all(&package_folder(member))? {
            check.review_pins(&member.name, &file, &dependencies.find(member, &file.dependency)?);
        }
    }
    Ok(())
}
