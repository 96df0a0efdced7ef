# On UTD-MHAD, because JHMDB has no planes and UT-Kinect's 100 test clips tell too little.
title: What each family of kinetic features adds, UTD-MHAD, cross-subject
recipe: recipes/kinetic.yaml
base:
  data: {set: utd_mhad}
  encoder_options: {filters: 24}
  schedule: {epochs: 40, learning_rate: 0.003, decay: cosine}
repeats: [{seed: 0}, {seed: 1}, {seed: 2}]
rows:
  joint distances alone:
    encoder_options: {features: [joint_distances], motions: false}
  distances and motion:
    encoder_options: {features: [joint_distances]}
  those and orientations:
    encoder_options: {features: [joint_distances, orientations]}
  those and joint-line distances:
    encoder_options: {features: [joint_distances, joint_line_distances]}
  those and line-line angles:
    encoder_options: {features: [joint_distances, line_angles]}
  those and joint-plane distances:
    encoder_options: {features: [joint_distances, joint_plane_distances]}
  those and line-plane angles:
    encoder_options: {features: [joint_distances, line_plane_angles]}
  those and plane-plane angles:
    encoder_options: {features: [joint_distances, plane_angles]}
  all: {}
