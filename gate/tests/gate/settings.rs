//! A setting applies or is named, and one rule settles the hash.

use conformance_gate::settings::{Scope, Settings, refuse_unread, settle_hash};
use conformance_manifest::HashVersion::{V0_3, V0_4};
use conformance_manifest::Layout;

#[test]
fn a_setting_that_would_not_be_read_is_named_with_its_cure() {
    let cure = "write `layout` under [workspace.metadata.conformance]";
    for (scope, metadata, words) in [
        (Scope::Workspace, r#"{"conformance":{"Layout":"soft3"}}"#, cure),
        (Scope::Package, r#"{"conformance":{"layout":"soft3"}}"#, cure),
        (Scope::Workspace, r#"{"Conformance":{"layout":"soft3"}}"#, cure),
        (Scope::Workspace, r#"{"cargo_conformance":{"layout":"soft3"}}"#, cure),
        (Scope::Workspace, r#"{"conformance":{"layuot":"soft3"}}"#, "`layuot`"),
        (Scope::Workspace, r#"{"conformance":{"scheme":{"layout":"soft3"}}}"#, "`scheme`"),
        (Scope::Workspace, r#"{"conformance":[{"layout":"soft3"}]}"#, "expected an object"),
    ] {
        let error = refuse_unread("Cargo.toml", scope, metadata).unwrap_err().to_string();
        assert!(error.starts_with("Cargo.toml: ") && error.contains(words), "{error}");
    }
    for others in ["null", "7", r#"{"docs":{"layout":1}}"#] {
        refuse_unread("Cargo.toml", Scope::Package, others).unwrap();
        assert_eq!(Settings::read("Cargo.toml", others).unwrap(), Settings::default());
    }
}

#[test]
fn a_commit_with_a_misspelt_setting_keeps_its_scheme() {
    let read = |metadata| Settings::read("Cargo.toml", metadata);
    assert_eq!(read(r#"{"conformance":{"Layout":"soft3"}}"#).unwrap(), Settings::default());
    let settings = read(r#"{"conformance":{"layout":"soft3","hash":"hemera-0.3"}}"#).unwrap();
    assert_eq!((settings.hash, settings.layout), (Some(V0_3), Some(Layout::Soft3)));
    assert!(read(r#"{"conformance":{"layout":"flat"}}"#).unwrap_err().to_string().contains("flat"));
}

#[test]
fn a_choice_outranks_headers_which_must_otherwise_agree() {
    let mixed = [(V0_4, "a"), (V0_4, "b"), (V0_3, "c")];
    assert_eq!(settle_hash(Some(V0_3), mixed), Ok(Some(V0_3)));
    assert_eq!(settle_hash(None, mixed[2..].to_vec()), Ok(Some(V0_3)));
    assert_eq!(settle_hash(None, mixed[..0].to_vec()), Ok(None));
    assert!(
        settle_hash(None, mixed)
            .unwrap_err()
            .to_string()
            .starts_with("c: this header says hemera-0.3, but a")
    );
}
