//! The gate's rules, with no cargo, git or ssh-keygen.

mod conditions;
mod json;
mod record;
mod settings;
