//! The gate's rules, with no cargo, git or ssh-keygen.

#[cfg(feature = "ceremonies")]
mod build;
mod conditions;
mod json;
mod record;
mod settings;
