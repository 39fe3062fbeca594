//! What code imports.

use hookwright_code::script::{javascript_imports, python_imports};

#[test]
fn python_imports_in_many_ways() {
    for (code, expected) in [
        ("\u{feff}import a, b.c as d", "a b.c"),
        ("from a import (\r\n  b,  # )\r\n  c as d,\r\n)", "a.b a.c"),
        ("from . import a\nfrom ...b import c\nfrom.import d", ".a ...b.c .d"),
        ("from a \\\n import *", "a.*"),
        ("try: import a\nx = '#'; import b", "a b"),
        ("'''\nimport a\n'''\n# import b\nraise c from d", ""),
    ] {
        assert_eq!(python_imports(code).modules.join(" "), expected, "{code}");
    }
}

#[test]
fn changes_of_pythons_search_path_are_found() {
    let code =
        "sys.path.insert(\n  0, str(ROOT / 'a' / 'b'))\nsys.path.append(c)  # 'd'\n# sys.path";
    assert_eq!(python_imports(code).path_changes, [&["a", "b"][..], &[]]);
}

#[test]
fn javascript_imports_in_many_ways() {
    for (code, expected) in [
        ("import a from 'a'; import './b'; export * from\n\"c\"", "a ./b c"),
        ("function f() { return `${require(/* b */ 'a')}` + __require('b') }", "a b"),
        ("x = /'/; await import(`a`, {with: b}); import(`${c}`)", "a"),
        ("// require('a')\nlog(\"from 'b'\"); Buffer.from('c')", ""),
    ] {
        assert_eq!(javascript_imports(code).join(" "), expected, "{code}");
    }
}
