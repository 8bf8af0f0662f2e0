//! The gate's rules, with no cargo, git or ssh-keygen.

mod build;
mod ceremonies;
mod conditions;
mod json;
mod record;
mod release;
mod settings;
