title: "Complementary entities in product reviews"
description: >-
  Train, adapt and run a `kcrf_tagger`. It runs on the sample in `assets/`; for your
  own files, add e.g. `. --vars.labelled mine.jsonl --vars.reviews export.csv`.

vars:
  labelled: "assets/labelled.jsonl"
  reviews: "assets/reviews.jsonl"
  config: "configs/kcrf.cfg"
  # What `evaluate` scores, and on what.
  model: "training/expanded"
  test: "corpus/dev.spacy"
  # For `expand-set`.
  seed1: "iPad Air"
  seed2: "Galaxy S4"
  seed3: "iPhone 6"
  # For `distill`.
  encoder: "FacebookAI/roberta-base"
  epochs: 5
  # For `package`.
  name: "kcrf_reviews"
  version: "0.1.0"
  # For `bundle`: a folder with train/, test/, reviews/ and fresh/.
  data: "data/cer"

directories: ["corpus", "training", "results", "packages"]

workflows:
  all: [convert, train, expand-knowledge, evaluate]
  with-set: [convert, train, expand-knowledge, expand-set, add-set]

# spaCy fuses two variables that stand side by side in a list, so `deps` keep them apart.
commands:
  - name: convert
    help: "Turn the labelled reviews into a training and a dev set"
    script:
      - 'python -m spacy_kcrf convert "${vars.labelled}" -o corpus/train.spacy --dev corpus/dev.spacy'
    deps: ["${vars.labelled}"]
    outputs: ["corpus/train.spacy", "corpus/dev.spacy"]

  - name: train
    help: "Train the tagger"
    script:
      - 'python -m spacy train "${vars.config}" -o training/base --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy --paths.unlabelled "${vars.reviews}"'
    deps: ["${vars.config}", "corpus/train.spacy", "${vars.reviews}", "corpus/dev.spacy"]
    outputs: ["training/base/model-best"]

  - name: expand-knowledge
    help: "Grow its knowledge base from the unlabelled reviews"
    script:
      - 'python -m spacy_kcrf expand-knowledge "${vars.reviews}" --model training/base/model-best -o training/expanded'
    deps: ["${vars.reviews}", "training/base/model-best"]
    outputs: ["training/expanded"]

  - name: evaluate
    help: "Score a pipeline, and list its errors"
    script:
      - 'python -m spacy_kcrf evaluate "${vars.test}" --model "${vars.model}" -o results/scores.json --errors results/errors.jsonl'
    deps: ["${vars.test}", "project.yml", "${vars.model}"]
    outputs: ["results/scores.json", "results/errors.jsonl"]

  - name: expand-set
    help: "Grow three seed names into their class"
    script:
      - 'python -m spacy_kcrf index "${vars.reviews}" -o corpus/index'
      - 'python -m spacy_kcrf expand-set corpus/index --seed "${vars.seed1}" --seed "${vars.seed2}" --seed "${vars.seed3}" -o results/set.jsonl'
    deps: ["${vars.reviews}"]
    outputs: ["corpus/index", "results/set.jsonl"]

  - name: add-set
    help: "Add that class to the tagger's knowledge base"
    script:
      - 'python -m spacy_kcrf knowledge --model "${vars.model}" --add-names results/set.jsonl -o training/with-set'
    deps: ["${vars.model}", "results/set.jsonl"]
    outputs: ["training/with-set"]

  - name: distill
    help: "Fine-tune a transformer, let it label the reviews, and train on both"
    script:
      - 'python -m spacy_kcrf teach corpus/train.spacy "${vars.reviews}" --exclude "${vars.test}" --encoder "${vars.encoder}" --epochs ${vars.epochs} -o corpus/taught.jsonl'
      - "python -m spacy_kcrf convert corpus/taught.jsonl -o corpus/taught.spacy"
      - 'python -m spacy train "${vars.config}" -o training/distilled --paths.train corpus/taught.spacy --paths.dev corpus/dev.spacy'
    deps: ["${vars.config}", "corpus/train.spacy", "${vars.reviews}", "corpus/dev.spacy", "${vars.test}"]
    outputs: ["training/distilled/model-best"]

  - name: report
    help: "Report what each product works and fails with, by the bundled model"
    script:
      - 'python -m spacy_kcrf report "${vars.reviews}" -o results/report.html -o results/report.csv -o results/report.json'
    deps: ["${vars.reviews}"]
    outputs: ["results/report.html", "results/report.csv", "results/report.json"]
    no_skip: true

  - name: package
    help: "Build a wheel of a pipeline"
    script:
      - 'python -m spacy package "${vars.model}" packages --name "${vars.name}" --version "${vars.version}" --build wheel --force'
    deps: ["${vars.model}"]
    no_skip: true

  - name: bundle
    help: "Rebuild the bundled model (about 90 minutes on two cores without bfloat16)"
    script:
      - 'python -m spacy_kcrf teach "${vars.data}/train" "${vars.data}/reviews" --exclude "${vars.data}/test" --exclude "${vars.data}/fresh" --save-teacher training/teacher -o corpus/bundle/taught.jsonl'
      - "python assets/make_breakdowns.py corpus/bundle/breakdowns.jsonl"
      - "python -m spacy_kcrf convert corpus/bundle -o corpus/bundle.spacy"
      - 'python -m spacy_kcrf convert assets/test.jsonl -o corpus/sample.spacy'
      - "python -m spacy train configs/kcrf.cfg -o training/bundle --paths.train corpus/bundle.spacy --paths.dev corpus/sample.spacy --components.kcrf_tagger.optimizer.c1 2.0 --components.kcrf_tagger.optimizer.min_weight 0.08"
      - "python -c \"import shutil; shutil.copy('training/bundle/model-best/kcrf_tagger/model.kcrf', 'spacy_kcrf/bundled/en_reviews.kcrf')\""
    no_skip: true
