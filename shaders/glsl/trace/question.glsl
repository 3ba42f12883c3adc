// What a game asks of the scene. Every stage can find the question that its ray belongs to.
#include "lib/launch.glsl"

const uint QUESTION_COLUMNS = 64u;

struct Question {
    vec3 origin;     // for a pick, the place on the film
    float reach;
    vec3 direction;  // for light, the normal or 0
    uint layers;
};
READ_ONLY_ARRAY(Questions, Question, 16);

struct QuestionJob {
    Questions questions;
    uvec2 answers;
    Uvec2s entities;  // by slot
    uint threads;
    uint samples;  // threads for each question
    uint kind;
    uint padding;
};
READ_ONLY_ARRAY(QuestionJobs, QuestionJob, 8);

QuestionJob question_job() {
    return QuestionJobs(launch.job).at[0];
}

uint question_thread() {
    return current_pixel().y * QUESTION_COLUMNS + current_pixel().x;
}

Question current_question() {
    return question_job().questions.at[question_thread() / question_job().samples];
}
