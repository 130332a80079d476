# An Open Job Description template that exports the rows of a table in chunks, for a farm. To try it on one machine,
# after `pip install openjd-cli`:
#
#     openjd run examples/export_rows.yaml -p Scene=examples/rock.ron -p Table=examples/rocks.csv -p Output=rocks -p Rows=50
specificationVersion: jobtemplate-2023-09
extensions: [TASK_CHUNKING]
name: Nestwire {{Param.Command}} of {{Param.Rows}} rows

parameterDefinitions:
  - name: Scene
    description: A scene. The files that it links to must be within reach of each worker too.
    type: PATH
    objectType: FILE
    dataFlow: IN
  - name: Table
    description: A CSV file with a row for each variant. Each task checks all of it before it writes.
    type: PATH
    objectType: FILE
    dataFlow: IN
  - name: Output
    description: The folder for the files.
    type: PATH
    objectType: DIRECTORY
    dataFlow: OUT
  - name: Name
    description: The name of each file, in which {column} takes a cell and {n} the number of the variant.
    type: STRING
    default: "{name}.glb"
  - name: Command
    description: Models or pictures.
    type: STRING
    default: export
    allowedValues: [export, render]
  - name: Rows
    description: How many variants the table has.
    type: INT
    minValue: 1
  - name: ChunkSize
    description: Rows in one task.
    type: INT
    default: 10
    minValue: 1
  - name: Nestwire
    description: The program on the workers, as a name on their PATH or an absolute path.
    type: STRING
    default: nestwire

steps:
  - name: Write
    parameterSpace:
      taskParameterDefinitions:
        - name: Chunk
          type: CHUNK[INT]
          range: "1-{{Param.Rows}}"
          chunks:
            defaultTaskCount: "{{Param.ChunkSize}}"
            rangeConstraint: CONTIGUOUS
    script:
      actions:
        onRun:
          command: bash
          # Values go in as arguments and not into the script's text, so that a path may hold any character.
          args:
            - "{{Task.File.Write}}"
            - "{{Param.Nestwire}}"
            - "{{Param.Command}}"
            - "{{Param.Scene}}"
            - "{{Param.Table}}"
            - "{{Param.Output}}/{{Param.Name}}"
            - "{{Task.Param.Chunk}}"
      embeddedFiles:
        - name: Write
          type: TEXT
          data: |
            set -eu
            nestwire=$1 command=$2 scene=$3 table=$4 out=$5 chunk=$6
            # A chunk comes as A-B, and Nestwire takes A..B.
            exec "$nestwire" "$command" "$scene" --table "$table" --rows "${chunk/-/..}" -o "$out"
