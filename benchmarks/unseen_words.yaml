# For each zero-shot split, the words that take its classes and their synonyms out of every source.
# Model-written, before any result. A word also matches its longer forms, in names and in the steps
# of generated motion, so more is left out than has to be.
kinder_gator:
  "1": [
    climb, ladder,
    letter a, ymca, diver okay, tree pose,
    point, accuse, indicate,
    button, doorbell, air tap, touchscreen, flip a switch,
    stop, halt, direct traffic, wait, stay there,
  ]
  "2": [
    leg to one side, leg to the other side, leg out to the side, leg raise, leg sideways,
    leg swings, side kick, kick to the, kick sideways,
    letter m, ymca, hands on the head, hands on the shoulders,
    punch, jab, uppercut, boxing, oiduki, speed bag,
    raise your hand, raise your other hand, raise a hand, raise the left hand, raise the right hand,
    raise the left arm, raise the right arm, raise one arm, hand up, arm up, hail a taxi, reach up,
    come here, come closer, beckon, come to my side, follow me, wave traffic, direct traffic,
  ]
  "3": [
    jumping jack, star jump, seal jack,
    square, rectangle,
    letter x, draw an x, draw a cross, sign of the cross,
    letter k,
    throw, toss, hurl, pitch, shot put, bowl a cricket,
  ]
utd_mhad:
  "1": [
    baseball, bat, forehand, backhand, tennis swing, racket, table tennis, golf,
    triangle,
    lunge, warrior,
    push, shove, chest press, chest pass,
    squat, crouch, knee bend, plie,
  ]
  "2": [
    catch,
    basketball, jump shot, layup, free throw,
    sit down, take a seat, seated position, sit on, high sit, medium sit, low sit, flop into,
    stand up, get up, rise to the feet, sit to stand, get into a car, get out of a car,
    wave, waving, greet,
  ]
  "3": [
    bowl, roll a ball, underarm, underhand, curling,
    boxing, punch, jab, uppercut, oiduki, speed bag,
    clap, applau, cymbals, pat-a-cake,
    draw a circle, clockwise, circle the left arm, circle the right arm, arm circles, letter c,
    draw an x, letter x, draw a cross, sign of the cross,
  ]
