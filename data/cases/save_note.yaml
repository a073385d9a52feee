# Notes are compared as text, so every utterance quotes its note. A title is expected only where one is named.
- id: en-save-note-01
  difficulty: easy
  user: 'Save a note: "buy oat milk and batteries"'
  arguments: {text: buy oat milk and batteries}
- id: en-save-note-02
  difficulty: easy
  tools: [calculator, convert_units, set_timer, save_note]
  user: Jot down "the car is parked on level 3" for me.
  arguments: {text: the car is parked on level 3}
- id: en-save-note-03
  difficulty: medium
  user: Make a note titled "Gift ideas" that says "wool scarf for Dad".
  arguments: {text: wool scarf for Dad, title: Gift ideas}
- id: en-save-note-04
  difficulty: medium
  user: I don't want to forget this, so keep "check the weather in Denver before packing" in my notes.
  arguments: {text: check the weather in Denver before packing}
- id: en-save-note-05
  difficulty: hard
  user: >-
    Note down "dentist on Tuesday at 9" with the title "Health". Hang on, they moved it to the day after, same
    time, so change just the weekday. And make the title "Appointments".
  arguments: {text: dentist on Wednesday at 9, title: Appointments}
- id: en-save-note-06
  difficulty: medium
  user: >-
    Two bits for my notes: "Homework" and "convert 15 miles to km, then multiply by 4". The shorter one is the
    title and the other is the body. Don't solve it.
  arguments: {text: "convert 15 miles to km, then multiply by 4", title: Homework}

- id: ru-save-note-01
  difficulty: easy
  user: Запиши в заметки «передать показания счётчиков».
  arguments: {text: передать показания счётчиков}
- id: ru-save-note-02
  difficulty: medium
  user: Создай заметку с заголовком «Дача» и текстом «взять секатор и перчатки».
  arguments: {text: взять секатор и перчатки, title: Дача}
- id: ru-save-note-03
  difficulty: medium
  user: Черкни себе где-нибудь «перевести Серёже 2000 рублей», а то я забуду.
  arguments: {text: перевести Серёже 2000 рублей}
- id: ru-save-note-04
  difficulty: medium
  user: >-
    Сохрани «гречку варить 15 минут» с заголовком «Таймер». Хотя нет: число исправь на 20, а заголовок пусть
    будет «Рецепты».
  arguments: {text: гречку варить 20 минут, title: Рецепты}
