# mkdocs build --strict --config-file .ci/mkdocs.yml
site_name: wekaplugin
docs_dir: ../docs
site_dir: ../.venv/site
theme: {name: material, font: false}
hooks: [manual.py]
validation: {omitted_files: warn, anchors: warn, unrecognized_links: warn}
markdown_extensions: [tables, pymdownx.superfences]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [..]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            merge_init_into_class: true
            separate_signature: true
nav:
  - Start: [index.md, install.md, tutorial.md, python-tutorial.md, glossary.md]
  - Guides: [survival.md, tariffs.md, credit.md]
  - Models: [pooled.md, cards.md, text.md, lifecycle.md, dask.md, methods.md, snb.md]
  - Commands: [cli.md, evaluate.md, validation.md, explain.md, predict.md, export.md, sharing.md, experiments.md, formats.md]
  - Python and WEKA: [python.md, reference.md, weka.md, datasets/README.md]
  - Evidence: [reproduction.md, benchmarks.md]
  - Project: [architecture.md, CHANGELOG.md]
