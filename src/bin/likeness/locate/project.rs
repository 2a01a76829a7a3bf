//! A project saved by the page: a ZIP archive of `project.json` and the photos of its examples.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use likeness::Picture;
use likeness::formats::project::{PROJECT_FILE, Project};
use likeness::locate::{Example, Finder};
use zip::ZipArchive;

const MAX_MEMBER_BYTES: u64 = 1 << 30;

type Zip = ZipArchive<BufReader<File>>;

pub struct Archive {
    pub project: Project,
    zip: Zip,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            let mut zip =
                Zip::new(BufReader::new(File::open(path)?)).context("not a whole Likeness project")?;
            let project = Project::from_json(&member(&mut zip, PROJECT_FILE)?)?;
            let has_example = project.examples.iter().any(|example| !example.negative);
            ensure!(has_example, "the project has no example; box an object in the page, and save it again");
            Ok(Self { project, zip })
        };
        open().with_context(|| path.display().to_string())
    }

    /// Gives the finder each of the project's examples.
    pub fn teach(&mut self, finder: &mut Finder) -> Result<()> {
        for example in &self.project.examples {
            let photo = member(&mut self.zip, &Project::photo_path(&example.file))?;
            let lesson = Example {
                bounds: Some(example.bounds),
                label: self.project.labels[example.class].clone(),
                negative: example.negative,
                outline: None,
            };
            (Picture::decode(&photo).and_then(|picture| finder.add_example(&picture, lesson)))
                .with_context(|| format!("the project's example in {}", example.file))?;
        }
        Ok(())
    }
}

fn member(zip: &mut Zip, name: &str) -> Result<Vec<u8>> {
    let file = zip.by_name(name).with_context(|| format!("the project lacks {name}"))?;
    let size = file.size();
    ensure!(size <= MAX_MEMBER_BYTES, "{name} is past the limit of 1 GiB");
    let mut bytes = Vec::new();
    // The stated size may be a lie.
    file.take(size + 1).read_to_end(&mut bytes).with_context(|| format!("{name} is damaged"))?;
    Ok(bytes)
}
