//! The tables of a statement, and checking a proof of them.

use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

use conformance_air::{Air, MIN_LOG_HEIGHT, Role, Table, public, tail, text};
use conformance_manifest::{MAX_ENCODED_BYTES, Root};
use p3_blake3::Blake3;
use p3_field::PrimeField64;
use p3_multi_stark::{
    MultiStarkSecurityReport, SecurityError, VerifierInstance, VerifierInstances, VerifyingKey,
};
use p3_whir::QueryOpenings;
use serde::Serialize;

use crate::engine::{Challenger, Config, Proof, Transcript, Whir};
use crate::file::{MAGIC, serialize};
use crate::{ProofFormat, SpongeStates, Statement, StatementError, cache, messages, parameters};

/// Why a proof does not hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejected {
    /// No proof has the statement.
    #[error(transparent)]
    Statement(#[from] StatementError),
    /// The sponge's last state is not the root.
    #[error("the sponge does not end in the root")]
    SpongeStates,
    /// The opened rows do not have the width that the statement implies.
    #[error("an opened row does not have {expected} cells")]
    RowWidth {
        /// The cells of a row.
        expected: usize,
    },
    /// The engine refused it, in these words.
    #[error("{0}")]
    Engine(String),
}

/// The heights of the tables that hold `rows` rows: one table, or two where that leaves far fewer
/// rows spare.
pub fn log_heights(rows: usize) -> Vec<usize> {
    /// Below this, a second table costs more in proof size than it saves in time.
    const LEAST_SPLIT: usize = 12;
    let fitting = |rows: usize| MIN_LOG_HEIGHT.max(rows.next_power_of_two().ilog2() as usize);
    let first = fitting(rows) - 1;
    match rows.checked_sub(1 << first).map(fitting) {
        Some(second) if first >= LEAST_SPLIT && second < first => vec![first, second],
        _ => vec![first + 1],
    }
}

/// All that the verifier derives from a statement.
#[derive(Clone, Debug)]
pub struct Circuit {
    /// For each manifest its sponge, text, tail and public tables, and last the alphabet.
    pub tables: Vec<Table>,
    format: ProofFormat,
    /// The statement, as the transcript absorbs it.
    subject: Vec<u8>,
}

/// Keeps a proof of one kind of statement from passing as a proof of the other.
#[derive(Serialize)]
enum Subject<'a> {
    Manifest(&'a Statement),
    Sponge(Root, u64),
}

impl Circuit {
    /// The circuit of a statement, with the sponge states of each of its manifests.
    pub fn new(
        format: ProofFormat,
        statement: &Statement,
        chains: &[SpongeStates],
    ) -> Result<Self, Rejected> {
        statement.check()?;
        if chains.len() != statement.sides().count() {
            return Err(Rejected::SpongeStates);
        }
        let mut tables = Vec::new();
        for ((side, claim, listed), chain) in statement.sides().zip(chains) {
            tables.extend(chain.tables(claim.root, claim.length as usize, Some(side))?);
            tables.extend(holding(claim.key_rows as usize, Role::Text(claim.layout, side), || {
                text::air(claim.layout, side)
            }));
            tables.extend(holding(claim.counts.total() as usize, Role::Tail(side), || {
                tail::air(side)
            }));
            tables.extend(messages::tables(side, claim, listed));
        }
        tables.push(public::alphabet());
        Ok(Self { tables, format, subject: serialize(&Subject::Manifest(statement)) })
    }

    /// The circuit of a statement whose roots are still zero. It has the real one's sizes, and
    /// needs no hashing.
    pub fn unhashed(format: ProofFormat, statement: &Statement) -> Result<Self, Rejected> {
        let chains: Vec<SpongeStates> = statement
            .sides()
            .map(|(_, claim, _)| SpongeStates::blank(claim.length as usize))
            .collect();
        Self::new(format, statement, &chains)
    }

    /// The circuit of the bare sponge: some words hash to `root`, and end in the whole words of
    /// padding that `length` bytes have.
    pub fn sponge(
        format: ProofFormat,
        root: Root,
        length: usize,
        chain: &SpongeStates,
    ) -> Result<Self, Rejected> {
        if length > MAX_ENCODED_BYTES {
            return Err(Rejected::SpongeStates);
        }
        let subject = serialize(&Subject::Sponge(root, length as u64));
        Ok(Self { tables: chain.tables(root, length, None)?, format, subject })
    }

    /// The cells of all tables.
    pub fn cells(&self) -> usize {
        self.tables.iter().map(Table::cells).sum()
    }

    /// The parameters of the commitment.
    pub fn whir(&self) -> Whir {
        parameters::whir(self.format, self.cells().next_power_of_two().ilog2() as usize)
    }

    /// The cells of a committed row that come from the tables. The rest are zero, and the proof
    /// file leaves them out.
    pub fn row_width(&self, whir: &Whir) -> usize {
        self.cells().div_ceil(1 << (whir.num_variables() - whir.round_folding_factor(0)))
    }

    /// The transcript before the prover's first message.
    ///
    /// The engine goes on to absorb the heights, the public values, the known columns and its own
    /// parameters.
    pub fn transcript(&self) -> Transcript {
        let mut seed = [&MAGIC[..], &self.format.version().to_le_bytes(), &self.subject].concat();
        for tables in self.tables.chunk_by(|a, b| Arc::ptr_eq(&a.air, &b.air)) {
            seed.extend(
                tables[0]
                    .air
                    .fingerprint()
                    .iter()
                    .flat_map(|value| value.as_canonical_u64().to_le_bytes()),
            );
        }
        Transcript::new(seed, Blake3)
    }

    /// Checks a proof with the engine's verifier.
    pub fn verify(&self, mut proof: Proof) -> Result<(), Rejected> {
        let whir = self.whir();
        let expected = self.row_width(&whir);
        let opening = &mut proof.opening.whir;
        let first = opening
            .rounds
            .first_mut()
            .map_or(&mut opening.final_openings, |round| &mut round.openings);
        if let QueryOpenings::Base(opening) = first {
            for row in &mut opening.rows {
                if row.len() != expected {
                    return Err(Rejected::RowWidth { expected });
                }
                row.resize(1 << whir.round_folding_factor(0), Default::default());
            }
        }
        let config = Config::new(whir);
        let instances = self.instances(cache::verifying_key(&config, &self.tables));
        p3_multi_stark::verify(
            &config,
            instances,
            &proof,
            0,
            &mut Challenger::new(self.transcript()),
        )
        .map_err(|error| Rejected::Engine(error.to_string()))
    }

    /// The engine's proven bound on each source of error.
    pub fn security_report(&self) -> Result<MultiStarkSecurityReport, SecurityError> {
        let config = Config::new(self.whir());
        let instances = self.instances(cache::verifying_key(&config, &self.tables));
        p3_multi_stark::security_report(&config, &instances)
    }

    fn instances<'a>(
        &'a self,
        key: &'a VerifyingKey<Config>,
    ) -> VerifierInstances<'a, Config, Table> {
        let instance =
            |table: &'a Table| VerifierInstance::new(table, key, table.log_height, &table.public);
        VerifierInstances::new(self.tables.iter().map(instance).collect())
    }
}

fn holding(rows: usize, role: Role, make: impl Fn() -> Air) -> impl Iterator<Item = Table> {
    let air = cache::air(role, make);
    log_heights(rows).into_iter().map(move |log_height| Table::new(role, air.clone(), log_height))
}
