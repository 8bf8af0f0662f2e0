//! Finds registrations in targets that no gate is built from, such as `main.rs` beside a library.
//!
//! Those targets are never compiled for the gate, so their sources are read instead.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{Package, Target};
use conformance_gate::finding::Code;
use conformance_gate::observe::Fault;
use conformance_gate::project::Project;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::workspace::Workspace;

/// The attributes that register an entry, each with a `name` argument.
const ATTRIBUTES: [&str; 3] = ["conformant", "mechanism", "corpus"];

/// The module that `gate!` declares. Tests of the derive itself declare it by hand, and record
/// nothing.
const GATE_MODULE: &str = "add_conformance_gate_macro_to_the_crate_root";

/// Gives each selected member a fault for each of its registrations that no gate sees.
pub fn refuse(workspace: &Workspace, project: &mut Project) {
    for member in &mut project.members {
        let package = workspace.members().into_iter().find(|package| *package.name == member.name);
        if let Some((package, observed)) = package.zip(member.observed.as_mut()) {
            observed.faults.extend(faults(package, observed.cfgs.is_some(), workspace.root()));
        }
    }
}

fn faults(package: &Package, has_gate: bool, root: &Path) -> Vec<Fault> {
    let is_ours = |name: &str| matches!(name, "conformance" | "conformance-encoding");
    if !package.dependencies.iter().any(|dependency| is_ours(&dependency.name)) {
        return Vec::new();
    }
    let is_program = |target: &&Target| target.is_bin() || target.is_test();
    let is_library = |it: &&Target| {
        !(is_program(it) || it.is_example() || it.is_bench() || it.is_custom_build())
    };
    let library = package.targets.iter().find(is_library);
    let mut ungated = BTreeMap::new();
    let mut gated = Vec::new();
    // What looks like a registration in a macro crate is a template for other crates.
    let ungated_library = library.filter(|library| !has_gate && !library.is_proc_macro());
    for target in package.targets.iter().filter(is_program).chain(ungated_library) {
        let sources = Sources::read(target);
        if has_gate && library.is_none() && target.is_bin() && sources.calls_gate {
            gated.push(sources);
        } else if !sources.declares_gate_module {
            ungated.extend(sources.registrations);
        }
    }
    // A file may be a module of the gated target as well.
    ungated.retain(|_, lines| !lines.is_empty());
    gated.extend(library.filter(|_| has_gate && !ungated.is_empty()).map(Sources::read));
    ungated.retain(|file, _| !gated.iter().any(|sources| sources.registrations.contains_key(file)));

    let cure = if has_gate {
        "move it to the target that has `gate!`, which is the library if there is one".to_string()
    } else {
        format!("give the crate a gate with `cargo conformance init -p {}`", package.name)
    };
    let root = root.canonicalize().unwrap_or_else(|_| root.into());
    let mut faults = Vec::new();
    for (file, lines) in ungated {
        let file = file.strip_prefix(&root).unwrap_or(&file).display();
        for line in lines {
            let message = format!(
                "no gate sees this entry of {}, so nothing guards it: {cure}",
                package.name
            );
            faults.push(Fault {
                code: Code::Ungated,
                key: None,
                location: format!("{file}:{line}"),
                message,
            });
        }
    }
    faults
}

/// What the files of one target hold.
#[derive(Default)]
struct Sources {
    /// Each file, with the lines of its registrations.
    registrations: BTreeMap<PathBuf, Vec<usize>>,
    calls_gate: bool,
    declares_gate_module: bool,
}

impl Sources {
    fn read(target: &Target) -> Self {
        let mut sources = Self::default();
        let root = target.src_path.as_std_path();
        sources.read_file(root, &root.with_file_name(""));
        sources
    }

    /// Reads a file whose modules are in `folder`. One that is missing or malformed is the
    /// compiler's to report.
    fn read_file(&mut self, file: &Path, folder: &Path) {
        let Ok(file) = file.canonicalize() else { return };
        if self.registrations.contains_key(&file) {
            return;
        }
        self.registrations.insert(file.clone(), Vec::new());
        if let Some(tokens) = fs::read_to_string(&file).ok().and_then(|text| text.parse().ok()) {
            self.scan(tokens, &file, folder, &file.with_file_name(""));
        }
    }

    /// Scans part of a file. `#[path]` attributes there are relative to `path_base`.
    fn scan(&mut self, tokens: TokenStream, file: &Path, folder: &Path, path_base: &Path) {
        use TokenTree::{Group, Ident, Literal, Punct};
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut module_path = None;
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            let mut taken = 1;
            match rest {
                [Ident(word), Punct(_), _, Group(_), ..] if word == "macro_rules" => taken = 4,
                [Ident(word), Punct(bang), ..] if word == "gate" && bang.as_char() == '!' => {
                    self.calls_gate = true
                }
                [Ident(word), Punct(bang), Group(body), ..]
                    if bang.as_char() == '!' && is_wire(word, body) =>
                {
                    self.found(file, word);
                }
                [Ident(word), Group(arguments), ..] if is_registration(word, arguments) => {
                    self.found(file, word)
                }
                [Ident(word), Ident(next), ..] if word == "Conformant" && next == "for" => {
                    self.found(file, word)
                }
                [Ident(word), Ident(name), body, ..] if word == "mod" => {
                    self.declares_gate_module |= name == GATE_MODULE;
                    let inner = folder.join(name.to_string().trim_start_matches("r#"));
                    match (body, module_path.take().map(|path: String| path_base.join(path))) {
                        (Group(body), path) => {
                            let inner = path.unwrap_or(inner);
                            self.scan(body.stream(), file, &inner, &inner);
                        }
                        (_, Some(path)) => self.read_file(&path, &path.with_file_name("")),
                        (_, None) => {
                            self.read_file(&inner.with_extension("rs"), &inner);
                            self.read_file(&inner.join("mod.rs"), &inner);
                        }
                    }
                    taken = 3;
                }
                [Group(group), ..] => match &Vec::from_iter(group.stream())[..] {
                    [Ident(word), Punct(_), Literal(path)] if word == "path" => {
                        module_path = Some(path.to_string().trim_matches('"').to_string());
                    }
                    _ => self.scan(group.stream(), file, folder, path_base),
                },
                _ => {}
            }
            rest = &rest[taken..];
        }
    }

    fn found(&mut self, file: &Path, word: &proc_macro2::Ident) {
        self.registrations.entry(file.into()).or_default().push(word.span().start().line);
    }
}

/// Whether these tokens are a call of `wire!`, as opposed to another crate's macro of that name.
fn is_wire(word: &proc_macro2::Ident, body: &proc_macro2::Group) -> bool {
    let has = |argument: &str| body.stream().into_iter().any(|token| token.to_string() == argument);
    word == "wire" && has("encode") && has("decode")
}

/// Whether these tokens are one of our attributes, with `name = ...` among its arguments.
fn is_registration(word: &proc_macro2::Ident, arguments: &proc_macro2::Group) -> bool {
    let is_name = |pair: &[TokenTree]| pair[0].to_string() == "name" && pair[1].to_string() == "=";
    ATTRIBUTES.iter().any(|attribute| word == attribute)
        && arguments.delimiter() == Delimiter::Parenthesis
        && Vec::from_iter(arguments.stream()).windows(2).any(is_name)
}
