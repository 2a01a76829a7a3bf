//! The tables of Classify: pairs to judge, and answers.

use std::collections::{BTreeMap, BTreeSet};

use csv::StringRecord;

use super::labels::names::{distinct, safe_name, split_extension};
use super::spreadsheet::{self, Table, as_text, to_csv};
use super::text;
use crate::classify::Verdict;
use crate::order::sort_by_number;
use crate::{Error, Result};

const UNSURE: &str = "unsure";

/// The name of an image, or of a pair's two, and what a model said of it.
pub type Answer = (Vec<String>, Verdict);

/// The file names in the columns `a` and `b` of a table. Other columns, and rows above the header, are ignored.
pub fn read_pairs(bytes: &[u8]) -> Result<Vec<[String; 2]>> {
    let refuse = |message: String| Err(Error::InvalidInput(message));
    let Some(Table { header, columns, rows, .. }) = spreadsheet::read(text(bytes)?, pair_columns) else {
        return refuse("the table needs a header with the columns a and b, once each".into());
    };
    let mut pairs = Vec::new();
    for row in rows {
        let line = spreadsheet::line(&row);
        match columns.map(|column| row.get(column).unwrap_or_default()) {
            ["", ""] => {}
            ["", _] | [_, ""] => {
                return refuse(format!("line {line} names only one image; a pair needs two"));
            }
            _ if row.iter().skip(header.len()).any(|cell| !cell.is_empty()) => {
                return refuse(format!("line {line} has more cells than the header; put names in quotes"));
            }
            names => pairs.push(names.map(String::from)),
        }
    }
    if pairs.is_empty() { refuse("the table has no pairs under its header".into()) } else { Ok(pairs) }
}

fn pair_columns(row: &StringRecord) -> Option<[usize; 2]> {
    let only = |name: &str| {
        let mut matches = (0..row.len()).filter(|&column| row[column].eq_ignore_ascii_case(name));
        matches.next().filter(|_| matches.next().is_none())
    };
    Some([only("a")?, only("b")?])
}

/// For each image, a path in the folder of its class, which is under `unsure` if the answer is. No two are alike,
/// and each class has a folder of its own.
pub fn sorted_paths(answers: &[Answer]) -> Vec<String> {
    // A name that needs no change has the first claim on its folder.
    let mut labels =
        Vec::from_iter(answers.iter().map(|(_, verdict)| &verdict.label).collect::<BTreeSet<_>>());
    sort_by_number(&mut labels, |label| u8::from(folder_name(label) != **label));
    let wanted = [UNSURE.into()].into_iter().chain(labels.iter().map(|label| folder_name(label)));
    let folders: BTreeMap<_, _> = labels.iter().zip(distinct(wanted).into_iter().skip(1)).collect();
    let path = |(names, Verdict { label, unsure, .. }): &Answer| {
        let name = names.first().and_then(|file| file.rsplit(['/', '\\']).next()).unwrap_or_default();
        let path = format!("{}/{}", folders[&label], safe_name(name));
        if *unsure { format!("{UNSURE}/{path}") } else { path }
    };
    let paths: Vec<String> = answers.iter().map(path).collect();
    let stems = distinct(paths.iter().map(|path| split_extension(path).0.into()));
    stems.into_iter().zip(&paths).map(|(stem, path)| stem + split_extension(path).1).collect()
}

/// Windows drops a full stop or a space from the end of a name.
fn folder_name(label: &str) -> String {
    safe_name(label.trim_end_matches(['.', ' ']))
}

/// A row for each answer.
pub fn predictions_csv(answers: &[Answer]) -> String {
    corrected_csv(answers, &[])
}

/// That table, with the classes that a person has given to some of the images. If there are any, further columns say
/// whose each label is, and what the model said.
pub fn corrected_csv(answers: &[Answer], corrections: &[Option<String>]) -> String {
    let of_pairs = answers.first().is_some_and(|(names, _)| names.len() == 2);
    let subjects: &[&str] = if of_pairs { &["a", "b"] } else { &["file"] };
    let mut header = [subjects, &["label", "score", "unsure"]].concat();
    if corrections.iter().any(Option::is_some) {
        header.extend(["source", "model_label", "model_score"]);
    }
    let columns = header.len();
    let rows = answers.iter().enumerate().map(|(at, (names, Verdict { label, score, unsure, .. }))| {
        let names = (0..subjects.len()).map(|at| as_text(names.get(at).map_or("", String::as_str)));
        let said = [as_text(label), format!("{score:.4}")];
        let own = match corrections.get(at).and_then(Option::as_ref) {
            Some(correction) => [as_text(correction), String::new(), false.to_string(), "user".into()],
            None => [said[0].clone(), said[1].clone(), unsure.to_string(), "model".into()],
        };
        names.chain(own).chain(said).take(columns).collect()
    });
    to_csv(header, rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_as_people_save_them_give_the_same_pairs() {
        for table in [
            "a,b\n\"x, 1.png\",y.png",
            "\u{feff}A;B\r\nx, 1.png;y.png\r\n;\r\n",
            "My pairs\n\nnote\t b \ta\n\nfine\ty.png\t x, 1.png\n",
            "sep=;\na;b;\nx, 1.png;y.png;;\na;b;\n",
        ] {
            assert_eq!(read_pairs(table.as_bytes()).unwrap(), [["x, 1.png", "y.png"]], "{table}");
        }
    }

    #[test]
    fn an_ambiguous_table_names_its_fault() {
        for (table, fault) in [
            ("x.png,y.png", "header"),
            ("a,b,a\nx,y,z", "header"),
            ("a,b\n", "no pairs"),
            ("a,b\nx,y\nz,", "line 3"),
            ("a,b\nx, 1.png,y.png", "line 2"),
        ] {
            assert!(read_pairs(table.as_bytes()).unwrap_err().to_string().contains(fault), "{table}");
        }
    }

    #[test]
    fn sorted_paths_are_distinct_and_stay_inside() {
        let answer = |file: &str, label: &str, unsure| {
            (vec![file.into()], Verdict { label: label.into(), score: 0.5, unsure, unfamiliar: false })
        };
        let answers = [
            answer("a/1.jpg", "cat", false),
            answer("b/1.jpg", "cat", false),
            answer("/1.jpg", "../x", true),
        ];
        assert_eq!(sorted_paths(&answers), ["cat/1.jpg", "cat/1~2.jpg", "unsure/.._x/1.jpg"]);
        let labels = ["a:b", "a?b", "a_b", "unsure", "Cat", "cat", "cat."];
        assert_eq!(
            sorted_paths(&labels.map(|label| answer("1", label, false))),
            ["a_b~2/1", "a_b~3/1", "a_b/1", "unsure~2/1", "Cat/1", "cat~2/1", "cat~3/1"]
        );
    }

    #[test]
    fn a_correction_is_told_from_the_answer_that_it_replaces() {
        let verdict = Verdict { label: "cat".into(), score: 0.6, unsure: true, unfamiliar: false };
        let answers = ["1.png", "2.png"].map(|file| (vec![file.into()], verdict.clone()));
        assert_eq!(
            corrected_csv(&answers, &[None, Some("dog".into())]),
            "file,label,score,unsure,source,model_label,model_score\n\
             1.png,cat,0.6000,true,model,cat,0.6000\n2.png,dog,,false,user,cat,0.6000\n"
        );
    }

    #[test]
    fn names_stay_text_in_a_spreadsheet() {
        let verdict = Verdict { label: "=1+1".into(), score: 0.5, unsure: true, unfamiliar: false };
        let table = predictions_csv(&[(vec!["a,b.png".into()], verdict)]);
        assert_eq!(table, "file,label,score,unsure\n\"a,b.png\",'=1+1,0.5000,true\n");
    }
}
