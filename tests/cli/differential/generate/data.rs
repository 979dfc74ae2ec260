//! The files outside any module.

use super::{Builder, ENVIRONMENTS, KEYS, SWITCHES, TEXTS};

pub fn write(out: &mut Builder) {
    for text in TEXTS {
        out.file(&format!("data/text/{text}.txt"), "<token>\n");
    }
    for environment in ENVIRONMENTS {
        out.file(
            &format!("data/env/{environment}.yaml"),
            "note: <token>\nnext: <text>\n",
        );
        out.file(
            &format!("data/tree/{environment}/settings.json"),
            r#"{"note": "<token>", "texts": ["<text>"]}"#,
        );
    }
    for (member, percent) in [
        ("a.yaml", 90),
        ("b.yaml", 50),
        ("c.txt", 60),
        ("deep/a.yaml", 60),
        (".d.yaml", 30),
    ] {
        out.file_or_spare(&format!("data/set/{member}"), "<token>\n", percent);
    }
    out.file_or_spare("data/optional/one.txt", "<token>\n", 40);
    out.file_or_spare("data/optional/two.txt", "<token>\n", 40);
    out.file("data/spaces/default.txt", "<token>\n");

    let from_root = out.top_from_root();
    out.file(
        "data/plain.tftpl",
        &format!("<token> ${{file(\"{from_root}/data/text/<text>.txt\")}}\n"),
    );
    out.file(
        "data/computed.tftpl",
        "<token>\n%{ for name in names }${file(\"${dir}/env/${name}.yaml\")}%{ endfor }\n",
    );

    out.link(
        "data/current.txt",
        TEXTS.map(|text| format!("text/{text}.txt")),
    );
    out.link(
        "data/live",
        ENVIRONMENTS.map(|environment| format!("tree/{environment}")),
    );
    out.file_or_spare("README.md", "<token>\n", 50);
    settings(out);
}

/// Many modules read these, and each uses only some of the keys.
fn settings(out: &mut Builder) {
    let mut entries = Vec::from(KEYS.map(|key| format!("\"{key}\": \"<token>\"")));
    entries.extend(SWITCHES.map(|switch| format!("\"{switch}\": <bool>")));
    entries.push(r#""tags": {"team": "<token>", "cost": "<token>"}"#.to_owned());
    entries.push(r#""retired": "<token>""#.to_owned());
    out.file(
        "data/settings.json",
        &format!("{{{}}}\n", entries.join(",\n")),
    );
    out.file(
        "data/settings.yaml",
        &(entries.join("\n").replace('"', "") + "\n"),
    );
}
