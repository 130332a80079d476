# An Open Job Description template that renders a scene's frames in chunks, for a render farm. To try it on one
# machine, after `pip install openjd-cli`:
#
#     openjd run examples/render_frames.yaml -p Scene=examples/fly.ron -p Output=frames -p Last=47
specificationVersion: jobtemplate-2023-09
extensions: [TASK_CHUNKING]
name: Nestwire frames {{Param.First}} to {{Param.Last}}

parameterDefinitions:
  - name: Scene
    description: A scene or a model. The files that it links to must be within reach of each worker too.
    type: PATH
    objectType: FILE
    dataFlow: IN
  - name: Output
    description: The folder for frame_0000.png and the rest.
    type: PATH
    objectType: DIRECTORY
    dataFlow: OUT
  - name: First
    description: The first frame.
    type: INT
    default: 0
    minValue: 0
  - name: Last
    description: The last frame, which is included.
    type: INT
    minValue: 0
  - name: ChunkSize
    description: Frames in one task. A task simulates soft bodies from their start, so those want larger chunks.
    type: INT
    default: 10
    minValue: 1
  - name: Size
    description: The picture's width and height in pixels.
    type: STRING
    default: 1280x720
  - name: Nestwire
    description: The program on the workers, as a name on their PATH or an absolute path.
    type: STRING
    default: nestwire

steps:
  - name: Render
    parameterSpace:
      taskParameterDefinitions:
        - name: Frames
          type: CHUNK[INT]
          range: "{{Param.First}}-{{Param.Last}}"
          chunks:
            defaultTaskCount: "{{Param.ChunkSize}}"
            rangeConstraint: CONTIGUOUS
    script:
      actions:
        onRun:
          command: bash
          # Values go in as arguments and not into the script's text, so that a path may hold any character.
          args:
            - "{{Task.File.Render}}"
            - "{{Param.Nestwire}}"
            - "{{Param.Scene}}"
            - "{{Param.Output}}"
            - "{{Param.Size}}"
            - "{{Task.Param.Frames}}"
      embeddedFiles:
        - name: Render
          type: TEXT
          data: |
            set -eu
            nestwire=$1 scene=$2 output=$3 size=$4 chunk=$5
            mkdir -p "$output"
            # A chunk comes as A-B, and Nestwire takes A..B.
            exec "$nestwire" render "$scene" --size "$size" --frames "${chunk/-/..}" -o "$output/frame_####.png"
