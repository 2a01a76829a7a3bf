//! The tables of Classify: pairs to judge, and answers.

use csv::StringRecord;

use super::labels::names::{distinct, safe_name, split_extension};
use super::spreadsheet::{self, as_text, to_csv};
use super::text;
use crate::classify::Verdict;
use crate::{Error, Result};

/// The name of an image, or of a pair's two, and what a model said of it.
pub type Answer = (Vec<String>, Verdict);

/// The file names in the columns `a` and `b` of a table. Other columns, and rows above the header, are ignored.
pub fn read_pairs(bytes: &[u8]) -> Result<Vec<[String; 2]>> {
    let refuse = |message: String| Err(Error::InvalidInput(message));
    let Some((header, columns, rows)) = spreadsheet::read(text(bytes)?, pair_columns) else {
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

/// For each image, a path in the folder of its class, which is under `unsure` if the answer is. No two are alike.
pub fn sorted_paths(answers: &[Answer]) -> Vec<String> {
    let path = |(names, Verdict { label, unsure, .. }): &Answer| {
        let name = names.first().and_then(|file| file.rsplit(['/', '\\']).next()).unwrap_or_default();
        format!("{}{}/{}", if *unsure { "unsure/" } else { "" }, safe_name(label), safe_name(name))
    };
    let paths: Vec<String> = answers.iter().map(path).collect();
    let stems = distinct(paths.iter().map(|path| split_extension(path).0.into()));
    stems.into_iter().zip(&paths).map(|(stem, path)| stem + split_extension(path).1).collect()
}

/// A row for each answer.
pub fn predictions_csv(answers: &[Answer]) -> String {
    let of_pairs = answers.first().is_some_and(|(names, _)| names.len() == 2);
    let subjects: &[&str] = if of_pairs { &["a", "b"] } else { &["file"] };
    let rows = answers.iter().map(|(names, Verdict { label, score, unsure })| {
        let names = (0..subjects.len()).map(|at| names.get(at).map_or("", String::as_str));
        names
            .chain([label.as_str()])
            .map(as_text)
            .chain([format!("{score:.4}"), unsure.to_string()])
            .collect()
    });
    to_csv([subjects, &["label", "score", "unsure"]].concat(), rows)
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
            (vec![file.into()], Verdict { label: label.into(), score: 0.5, unsure })
        };
        let answers = [
            answer("a/1.jpg", "cat", false),
            answer("b/1.jpg", "cat", false),
            answer("/1.jpg", "../x", true),
        ];
        assert_eq!(sorted_paths(&answers), ["cat/1.jpg", "cat/1~2.jpg", "unsure/.._x/1.jpg"]);
    }

    #[test]
    fn names_stay_text_in_a_spreadsheet() {
        let verdict = Verdict { label: "=1+1".into(), score: 0.5, unsure: true };
        let table = predictions_csv(&[(vec!["a,b.png".into()], verdict)]);
        assert_eq!(table, "file,label,score,unsure\n\"a,b.png\",'=1+1,0.5000,true\n");
    }
}
