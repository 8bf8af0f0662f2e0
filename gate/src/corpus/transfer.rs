//! A table as JSON: whole in a worker's log, and its refusals in the details sidecar.

use std::collections::{BTreeMap, BTreeSet};

use super::{Allowance, Cell, CorpusResults, Fingerprint, Occurrences, Policy};
use crate::json::{Fields, Json, JsonError, Value};

impl CorpusResults {
    /// The table as a log carries it.
    pub fn to_json(&self) -> Vec<u8> {
        let row = |cells: &[Option<Cell>]| {
            Value::array(cells.iter().map(|cell| cell.as_ref().map_or(Value::Null, write_cell)))
        };
        let table = Value::object([
            ("name", Value::string(&self.name)),
            ("tier", Value::string(self.tier)),
            ("version", Value::string(&self.version)),
            ("surfaces", write_strings(&self.surfaces)),
            ("rows", Value::object(self.rows.iter().map(|(vector, cells)| (vector, row(cells))))),
            ("policy", write_policy(&self.policy)),
        ]);
        table.to_string().into_bytes()
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    pub fn from_json(bytes: &[u8]) -> Result<Self, JsonError> {
        let text = String::from_utf8_lossy(bytes);
        let fields = Json::parse(&text)?.fields()?;
        let row = |cells: Json<'_>| cells.items(|cell| cell.non_null().map(read_cell).transpose());
        Ok(Self {
            name: fields.required("name")?.string()?,
            tier: fields.required("tier")?.parsed()?,
            version: fields.required("version")?.string()?,
            surfaces: fields.required("surfaces")?.items(Json::string)?,
            rows: fields.required("rows")?.members(row)?,
            policy: read_policy(fields.required("policy")?)?,
        })
    }

    /// The text of the details sidecar.
    pub fn details(&self) -> String {
        let mut vectors = BTreeMap::<_, BTreeMap<_, _>>::new();
        for vector in self.rows.keys() {
            for (surface, cell) in self.cells(vector).filter(|(_, cell)| !cell.refusals.is_empty())
            {
                vectors.entry(vector).or_default().insert(surface, write_refusals(cell));
            }
        }
        let vectors = vectors.into_iter().map(|(vector, cells)| (vector, Value::object(cells)));
        format!("{:#}\n", Value::object(vectors))
    }
}

fn write_strings<'a>(strings: impl IntoIterator<Item = &'a String>) -> Value {
    Value::array(strings.into_iter().map(Value::string))
}

fn write_fingerprint(
    Fingerprint { code, kind, artifact }: &Fingerprint,
) -> Vec<(&'static str, Value)> {
    let fields = [("code", Some(code)), ("kind", kind.as_ref()), ("artifact", Some(artifact))];
    fields.into_iter().filter_map(|(name, text)| Some((name, Value::string(text?)))).collect()
}

/// A missing artifact is empty, which the review of a matrix reports.
pub(super) fn read_fingerprint(fields: &Fields<'_>) -> Result<Fingerprint, JsonError> {
    Ok(Fingerprint {
        code: fields.required("code")?.string()?,
        kind: fields.optional("kind", Json::string)?,
        artifact: fields.optional("artifact", Json::string)?.unwrap_or_default(),
    })
}

fn write_refusals(cell: &Cell) -> Value {
    Value::array(cell.refusals.iter().map(|refusal| {
        let mut fields = write_fingerprint(&refusal.fingerprint);
        fields.push(("count", Value::Integer(refusal.count as i128)));
        fields.push(("details", write_strings(&refusal.details)));
        Value::object(fields)
    }))
}

fn read_refusal(refusal: Json<'_>) -> Result<Occurrences, JsonError> {
    let fields = refusal.fields()?;
    Ok(Occurrences {
        fingerprint: read_fingerprint(&fields)?,
        count: fields.required("count")?.integer()?,
        details: fields.required("details")?.items(Json::string)?,
    })
}

fn write_cell(cell: &Cell) -> Value {
    Value::object([("status", Value::string(&cell.status)), ("refusals", write_refusals(cell))])
}

fn read_cell(cell: Json<'_>) -> Result<Cell, JsonError> {
    let fields = cell.fields()?;
    let status = fields.required("status")?.parsed()?;
    Ok(Cell { status, refusals: fields.required("refusals")?.items(read_refusal)? })
}

fn write_allowance(allowance: &Allowance) -> Value {
    Value::object([
        ("surface", Value::string(&allowance.surface)),
        ("fingerprint", Value::object(write_fingerprint(&allowance.fingerprint))),
        ("reason", Value::string(&allowance.reason)),
    ])
}

fn read_allowance(allowance: Json<'_>) -> Result<Allowance, JsonError> {
    let fields = allowance.fields()?;
    Ok(Allowance {
        surface: fields.required("surface")?.string()?,
        fingerprint: read_fingerprint(&fields.required("fingerprint")?.fields()?)?,
        reason: fields.required("reason")?.string()?,
    })
}

fn write_policy(policy: &Policy) -> Value {
    let allowances = |all: &[Allowance]| Value::array(all.iter().map(write_allowance));
    let by_design = policy.by_design.iter().map(|(vector, all)| (vector, allowances(all)));
    let reserved = policy.reserved.iter().map(|(issue, codes)| (issue, write_strings(codes)));
    let assigned =
        policy.assigned.iter().map(|(code, &issue)| (code, Value::Integer(issue.into())));
    Value::object([
        ("by_design", Value::object(by_design)),
        ("reserved", Value::object(reserved)),
        ("assigned", Value::object(assigned)),
        ("barred", write_strings(&policy.barred)),
    ])
}

fn read_policy(policy: Json<'_>) -> Result<Policy, JsonError> {
    let fields = policy.fields()?;
    let by_name: Vec<(_, BTreeSet<_>)> =
        fields.required("reserved")?.members(|codes| codes.items(Json::string))?;
    let mut reserved = BTreeMap::new();
    for (issue, codes) in by_name {
        reserved.insert(issue.parse().map_err(|error| policy.error(error))?, codes);
    }
    Ok(Policy {
        by_design: fields.required("by_design")?.members(|all| all.items(read_allowance))?,
        reserved,
        assigned: fields.required("assigned")?.members(Json::integer)?,
        barred: fields.required("barred")?.items(Json::string)?,
    })
}
