title: JHMDB, 2D, three splits (Liu et al., table II)
recipe: recipes/kinetic.yaml
base:
  data: {set: jhmdb, layout: jhmdb15}
  frames: 32
  schedule: {epochs: 100}
repeats: [{data: {partition: 1}}, {data: {partition: 2}}, {data: {partition: 3}}]
rows:
  paper's recipe: {}
  DD-Net:
    encoder: ../../benchmarks/dd_net.py:DdNet
  paper's recipe, cropped and mirrored:
    augmentation: {crop: 0.15, mirror: true}
  DD-Net, cropped and mirrored:
    encoder: ../../benchmarks/dd_net.py:DdNet
    augmentation: {crop: 0.15, mirror: true}
published:
  Liu et al.: {accuracy: 78.5}
  DD-Net: {accuracy: 77.2}
