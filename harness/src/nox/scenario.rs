//! Reads a `.nox` file.

use super::noun::{Noun, NounError, decimal};

/// The largest file read. The VM's arena fills long before this.
pub const MAX_FILE_BYTES: usize = 4 << 20;

/// The names of the VM's errors, in the order of their kind bytes.
pub const ERROR_KINDS: [&str; 6] =
    ["TypeError", "AxisError", "InvZero", "Unavailable", "Malformed", "CallRejected"];

const DEFAULT_BUDGET: u64 = 1_000_000;

/// One run of the VM.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scenario {
    /// What the formula is applied to.
    pub object: Noun,
    /// The program.
    pub formula: Noun,
    /// The most it may spend.
    pub budget: u64,
    /// What must happen. It is checked but not hashed.
    pub expectation: Option<Expectation>,
}

/// How a scenario must end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expectation {
    /// With this noun, and at this cost if one is given.
    Result(Noun, Option<u64>),
    /// With the error at this index of [`ERROR_KINDS`].
    Error(u8),
    /// Out of budget.
    Halt,
}

/// Why a file is not a scenario.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {problem}")]
#[non_exhaustive]
pub struct ScenarioError {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub problem: ScenarioProblem,
}

/// What is wrong with a line of a scenario.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ScenarioProblem {
    /// The file is over [`MAX_FILE_BYTES`].
    #[error("the file is larger than {MAX_FILE_BYTES} bytes")]
    TooLarge,
    /// The file is UTF-16.
    #[error("the file is UTF-16: save it as UTF-8")]
    Utf16,
    /// A noun is malformed.
    #[error(transparent)]
    Noun(#[from] NounError),
    /// A budget or a cost is malformed.
    #[error("expected a decimal number below 2^64")]
    Number,
    /// An error kind is unknown.
    #[error("expected one of {}", ERROR_KINDS.join(", "))]
    Kind,
    /// Something is given twice.
    #[error("a scenario has only one {0}")]
    Twice(&'static str),
    /// `cost` has no `result`.
    #[error("`cost` needs a `result`")]
    CostAlone,
    /// A line is not understood.
    #[error("expected object, formula, budget, result, cost, error or a lone halt")]
    Keyword,
    /// There is nothing to run.
    #[error("the scenario has no formula")]
    NoFormula,
}

#[derive(Default)]
struct Parts {
    object: Option<Noun>,
    formula: Option<Noun>,
    budget: Option<u64>,
    expectation: Option<Expectation>,
    cost: Option<(usize, u64)>,
    /// The lines without a keyword, joined, and where they start.
    bare: Option<(usize, String)>,
}

fn once<T>(slot: &mut Option<T>, name: &'static str, value: T) -> Result<(), ScenarioProblem> {
    slot.replace(value).map_or(Ok(()), |_| Err(ScenarioProblem::Twice(name)))
}

impl Parts {
    fn read(&mut self, number: usize, line: &str) -> Result<(), ScenarioProblem> {
        let (keyword, rest) =
            line.split_at(line.find(|c: char| !c.is_alphabetic()).unwrap_or(line.len()));
        let rest = rest.trim();
        let expectation = match keyword.to_ascii_lowercase().as_str() {
            "" => {
                self.bare.get_or_insert((number, String::new())).1.extend([line, " "]);
                return Ok(());
            }
            "object" => return once(&mut self.object, "object", rest.parse()?),
            "formula" => return once(&mut self.formula, "formula", rest.parse()?),
            "budget" => {
                return once(
                    &mut self.budget,
                    "budget",
                    decimal(rest).ok_or(ScenarioProblem::Number)?,
                );
            }
            "cost" => {
                return once(
                    &mut self.cost,
                    "cost",
                    (number, decimal(rest).ok_or(ScenarioProblem::Number)?),
                );
            }
            "result" => match rest.split_once("cost") {
                Some((noun, cost)) => {
                    once(
                        &mut self.cost,
                        "cost",
                        (number, decimal(cost.trim()).ok_or(ScenarioProblem::Number)?),
                    )?;
                    Expectation::Result(noun.parse()?, None)
                }
                None => Expectation::Result(rest.parse()?, None),
            },
            "error" => {
                let kind = ERROR_KINDS.iter().position(|kind| kind.eq_ignore_ascii_case(rest));
                Expectation::Error(kind.ok_or(ScenarioProblem::Kind)? as u8)
            }
            "halt" if rest.is_empty() => Expectation::Halt,
            _ => return Err(ScenarioProblem::Keyword),
        };
        once(&mut self.expectation, "expectation", expectation)
    }
}

impl Scenario {
    /// Parses a file. Any bytes give a scenario or an error.
    pub fn parse(file: &[u8]) -> Result<Self, ScenarioError> {
        let at = |line, problem| ScenarioError { line, problem };
        match file {
            _ if file.len() > MAX_FILE_BYTES => return Err(at(1, ScenarioProblem::TooLarge)),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return Err(at(1, ScenarioProblem::Utf16)),
            _ => {}
        }
        // A comment may be in any encoding; elsewhere a replaced byte is an error.
        let text = String::from_utf8_lossy(file).replace("\r\n", "\n");
        let mut parts = Parts::default();
        for (line, number) in text.trim_start_matches('\u{feff}').split(['\n', '\r']).zip(1..) {
            let starts_comment = |&(index, _): &(usize, &str)| {
                index == 0 || line[..index].ends_with(char::is_whitespace)
            };
            let line = line[..line
                .match_indices('#')
                .find(starts_comment)
                .map_or(line.len(), |(index, _)| index)]
                .trim();
            if !line.is_empty() {
                parts.read(number, line).map_err(|problem| at(number, problem))?;
            }
        }
        let formula = match (parts.formula, parts.bare) {
            (Some(formula), None) => formula,
            (None, Some((line, text))) => {
                text.parse().map_err(|error| at(line, ScenarioProblem::Noun(error)))?
            }
            (Some(_), Some((line, _))) => return Err(at(line, ScenarioProblem::Keyword)),
            (None, None) => return Err(at(1, ScenarioProblem::NoFormula)),
        };
        let expectation = match (parts.expectation, parts.cost) {
            (Some(Expectation::Result(noun, _)), Some((_, cost))) => {
                Some(Expectation::Result(noun, Some(cost)))
            }
            (_, Some((line, _))) => return Err(at(line, ScenarioProblem::CostAlone)),
            (expectation, None) => expectation,
        };
        let (object, budget) =
            (parts.object.unwrap_or_else(Noun::zero), parts.budget.unwrap_or(DEFAULT_BUDGET));
        Ok(Self { object, formula, budget, expectation })
    }
}
