//! Finds the serde types that a starter can list.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Generics, Ident, Item, Meta, Token, Visibility};

/// Modules may include each other through links.
const MAX_MODULE_DEPTH: usize = 16;

/// With one of these attributes a type may refuse generated values, and so need an example.
const CHECKS: [&str; 5] = ["untagged", "try_from", "deserialize_with", "with", "remote"];

/// These attributes work only in a format that describes itself.
const SELF_DESCRIBING: [&str; 4] = ["tag", "flatten", "untagged", "skip_serializing_if"];

/// A struct or an enum of the crate.
pub struct DeclaredType {
    pub name: String,
    /// The file in which a starter can name it, and its path from there.
    pub home: Option<(PathBuf, String)>,
    /// The conditions under which it has serde's traits.
    pub conditions: BTreeSet<String>,
    derives_serde: bool,
    is_generic: bool,
    /// Every word of its declaration.
    words: BTreeSet<String>,
    /// The words of its fields' types. A variant that only shares a type's name does not hold that
    /// type.
    held: BTreeSet<String>,
}

/// The types of one target.
pub struct Types {
    root: PathBuf,
    all: Vec<DeclaredType>,
    /// Those with a hand-written `Deserialize`.
    hand_written: BTreeSet<String>,
}

#[derive(Clone)]
struct Module {
    file: PathBuf,
    /// Where the files of its own modules are.
    folder: PathBuf,
    /// Its path from the crate's root.
    names: Vec<String>,
    is_seen_from_root: bool,
    is_whole_file: bool,
    conditions: BTreeSet<String>,
}

impl Types {
    /// Reads the target whose root is this file. What is missing or malformed is the compiler's to
    /// report.
    pub fn read(root: &Path) -> Self {
        let mut types = Self { root: root.into(), all: Vec::new(), hand_written: BTreeSet::new() };
        types.read_file(&Module {
            file: root.into(),
            folder: root.with_file_name(""),
            names: Vec::new(),
            is_seen_from_root: true,
            is_whole_file: true,
            conditions: BTreeSet::new(),
        });
        types
    }

    /// The outermost types that have both of serde's traits and should need no example.
    pub fn top_level(&self) -> Vec<&DeclaredType> {
        let checked = self.names_that_check();
        let is_usable =
            |it: &&DeclaredType| it.derives_serde && !it.is_generic && it.home.is_some();
        let usable: Vec<_> =
            self.all.iter().filter(is_usable).filter(|it| !checked.contains(&it.name)).collect();
        let is_inside = |inner: &DeclaredType| {
            usable.iter().any(|it| it.name != inner.name && it.held.contains(&inner.name))
        };
        let outermost: Vec<_> = usable.iter().copied().filter(|it| !is_inside(it)).collect();
        if outermost.is_empty() { usable } else { outermost }
    }

    /// The serde types that are neither among `listed` nor inside one of those.
    pub fn outside<'a>(
        &'a self,
        listed: impl Iterator<Item = &'a DeclaredType>,
    ) -> BTreeSet<&'a str> {
        let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(listed));
        while let Some(next) = pending.pop() {
            if reached.insert(&next.name) {
                pending.extend(self.all.iter().filter(|it| next.held.contains(&it.name)));
            }
        }
        let is_serde =
            |it: &&DeclaredType| it.derives_serde || self.hand_written.contains(&it.name);
        let left_out = self.all.iter().filter(is_serde).filter(|it| !reached.contains(&it.name));
        left_out.map(|it| it.name.as_str()).collect()
    }

    /// Whether a binary format could not carry some type.
    pub fn need_self_describing_format(&self) -> bool {
        self.all.iter().any(|it| it.has_serde_attribute(&SELF_DESCRIBING))
    }

    /// The types that check their input, or hold one that does.
    fn names_that_check(&self) -> BTreeSet<String> {
        let mut names = self.hand_written.clone();
        loop {
            let checks = |it: &&DeclaredType| {
                it.has_serde_attribute(&CHECKS) || !it.held.is_disjoint(&names)
            };
            let mut found = self.all.iter().filter(|it| !names.contains(&it.name)).filter(checks);
            let Some(next) = found.next() else { return names };
            names.insert(next.name.clone());
        }
    }

    fn read_file(&mut self, module: &Module) {
        if let Some(file) =
            fs::read_to_string(&module.file).ok().and_then(|text| syn::parse_file(&text).ok())
        {
            let mut module = module.clone();
            module.conditions.extend(conditions(&file.attrs));
            self.read_items(&file.items, &module);
        }
    }

    fn read_items(&mut self, items: &[Item], module: &Module) {
        for item in items {
            match item {
                Item::Struct(it) => {
                    self.add(item, &it.ident, &it.vis, &it.generics, &it.attrs, module)
                }
                Item::Enum(it) => {
                    self.add(item, &it.ident, &it.vis, &it.generics, &it.attrs, module)
                }
                Item::Impl(it)
                    if it
                        .trait_
                        .as_ref()
                        .is_some_and(|it| words(&it.0).contains("Deserialize")) =>
                {
                    self.hand_written.extend(words(&it.self_ty));
                }
                Item::Mod(it) if module.names.len() < MAX_MODULE_DEPTH => {
                    self.read_module(it, module)
                }
                _ => {}
            }
        }
    }

    fn read_module(&mut self, item: &syn::ItemMod, parent: &Module) {
        let (name, mut module) = (item.ident.to_string(), parent.clone());
        module.folder.push(name.trim_start_matches("r#"));
        module.is_seen_from_root = parent.shows(&item.vis);
        module.is_whole_file = item.content.is_none();
        module.names.push(name);
        module.conditions.extend(conditions(&item.attrs));
        if module.conditions.contains("test")
            || item.attrs.iter().any(|it| it.path().is_ident("path"))
        {
            return;
        }
        if let Some((_, items)) = &item.content {
            return self.read_items(items, &module);
        }
        for file in [module.folder.with_extension("rs"), module.folder.join("mod.rs")] {
            self.read_file(&Module { file, ..module.clone() });
        }
    }

    fn add(
        &mut self,
        item: &Item,
        name: &Ident,
        vis: &Visibility,
        generics: &Generics,
        attrs: &[Attribute],
        module: &Module,
    ) {
        let name = name.to_string();
        let home = match module.shows(vis) {
            true => Some((
                self.root.clone(),
                [&module.names[..], std::slice::from_ref(&name)].concat().join("::"),
            )),
            false => module.is_whole_file.then(|| (module.file.clone(), name.clone())),
        };
        let mut conditions: BTreeSet<_> =
            conditions(attrs).chain(module.conditions.iter().cloned()).collect();
        let mut derived = BTreeSet::new();
        for attribute in
            attrs.iter().filter(|it| it.path().is_ident("derive") || it.path().is_ident("cfg_attr"))
        {
            let named = words(attribute);
            let traits: Vec<_> =
                ["Serialize", "Deserialize"].into_iter().filter(|it| named.contains(*it)).collect();
            if !traits.is_empty() && attribute.path().is_ident("cfg_attr") {
                conditions.extend(first_argument(attribute));
            }
            derived.extend(traits);
        }
        let (derives_serde, is_generic) = (derived.len() == 2, !generics.params.is_empty());
        self.all.push(DeclaredType {
            name,
            home,
            conditions,
            derives_serde,
            is_generic,
            words: words(item),
            held: held_by(item),
        });
    }
}

impl DeclaredType {
    fn has_serde_attribute(&self, names: &[&str]) -> bool {
        self.words.contains("serde") && names.iter().any(|name| self.words.contains(*name))
    }
}

impl Module {
    /// Whether the crate's root can name an item of this module.
    fn shows(&self, visibility: &Visibility) -> bool {
        let is_visible = match visibility {
            Visibility::Public(_) => true,
            Visibility::Restricted(to) => to.path.is_ident("crate"),
            Visibility::Inherited => false,
        };
        self.is_seen_from_root && (is_visible || self.names.is_empty())
    }
}

fn conditions(attributes: &[Attribute]) -> impl Iterator<Item = String> {
    attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"))
        .filter_map(first_argument)
}

fn first_argument(attribute: &Attribute) -> Option<String> {
    let arguments =
        attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?;
    Some(arguments.first()?.to_token_stream().to_string())
}

fn held_by(item: &Item) -> BTreeSet<String> {
    let fields: Vec<_> = match item {
        Item::Struct(it) => it.fields.iter().collect(),
        Item::Enum(it) => it.variants.iter().flat_map(|variant| &variant.fields).collect(),
        _ => Vec::new(),
    };
    let is_on_the_wire =
        |field: &&syn::Field| !field.attrs.iter().any(|it| words(it).contains("skip"));
    fields.into_iter().filter(is_on_the_wire).flat_map(|field| words(&field.ty)).collect()
}

fn words(code: &impl ToTokens) -> BTreeSet<String> {
    fn collect(tokens: TokenStream, words: &mut BTreeSet<String>) {
        for token in tokens {
            match token {
                TokenTree::Ident(word) => _ = words.insert(word.to_string()),
                TokenTree::Group(group) => collect(group.stream(), words),
                _ => {}
            }
        }
    }
    let mut words = BTreeSet::new();
    collect(code.to_token_stream(), &mut words);
    words
}

#[test]
fn a_type_is_inside_another_only_as_a_field_that_is_written() {
    let root = tempfile::NamedTempFile::new().unwrap();
    let types = [
        "enum Event { Output, Moved(Point), Cached(#[serde(skip)] Cache) }",
        "struct Output(u8);",
        "struct Point(u8);",
        "struct Cache(u8);",
    ];
    fs::write(&root, types.map(|it| format!("#[derive(Serialize, Deserialize)] {it}")).concat())
        .unwrap();
    let types = Types::read(root.path());
    assert_eq!(
        types.top_level().iter().map(|it| &it.name).collect::<Vec<_>>(),
        ["Event", "Output", "Cache"]
    );
    let event = types.top_level().into_iter().take(1);
    assert_eq!(types.outside(event), ["Cache", "Output"].into());
}
