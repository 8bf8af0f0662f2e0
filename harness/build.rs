//! Hands the target's cfg values to the library, which judges recorded conditions such as `windows`
//! by them.

fn main() {
    let mut cfgs = Vec::new();
    for (variable, values) in std::env::vars_os() {
        let Some(name) = variable.to_str().and_then(|name| name.strip_prefix("CARGO_CFG_")) else {
            continue;
        };
        let name = name.to_lowercase();
        match values.to_string_lossy().as_ref() {
            // These two belong to the crate under test, and `gate!` supplies them.
            _ if name == "feature" || name == "debug_assertions" => {}
            "" => cfgs.extend([format!("{name}=\"\""), name]),
            values => cfgs.extend(values.split(',').map(|value| format!("{name}=\"{value}\""))),
        }
    }
    println!("cargo::rustc-env=CONFORMANCE_TARGET_CFGS={}", cfgs.join("\t"));
    println!("cargo::rerun-if-changed=build.rs");
}
