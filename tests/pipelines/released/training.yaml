# The graph of tessvet-training in release 0.1.0, without its commands and the values that do not steer it.
components:
  comp-assemble-examples: {executorLabel: exec-assemble-examples}
  comp-begin-training: {executorLabel: exec-begin-training}
  comp-build-model: {executorLabel: exec-build-model}
  comp-condition-1:
    dag:
      tasks:
        for-loop-2: {componentRef: {name: comp-for-loop-2}, inputs: {parameters: {pipelinechannel--count: {componentInputParameter: pipelinechannel--count},
              pipelinechannel--shards: {componentInputParameter: pipelinechannel--shards}}}, parameterIterator: {itemInput: pipelinechannel--shards-loop-item,
            items: {inputParameter: pipelinechannel--shards}}, taskInfo: {name: each-simulation-shard}}
  comp-condition-3:
    dag:
      tasks:
        for-loop-2: {componentRef: {name: comp-for-loop-2-2}, inputs: {parameters: {pipelinechannel--gpus: {componentInputParameter: pipelinechannel--gpus},
              pipelinechannel--groups: {componentInputParameter: pipelinechannel--groups}}}, parameterIterator: {itemInput: pipelinechannel--groups-loop-item,
            items: {inputParameter: pipelinechannel--groups}}, taskInfo: {name: each-gpu-group}}
  comp-condition-4:
    dag:
      tasks:
        for-loop-5: {componentRef: {name: comp-for-loop-5}, inputs: {parameters: {pipelinechannel--gpus: {componentInputParameter: pipelinechannel--gpus},
              pipelinechannel--groups: {componentInputParameter: pipelinechannel--groups}}}, parameterIterator: {itemInput: pipelinechannel--groups-loop-item,
            items: {inputParameter: pipelinechannel--groups}}, taskInfo: {name: each-cpu-group}}
  comp-condition-branches-1:
    dag:
      tasks:
        condition-3: {componentRef: {name: comp-condition-3}, inputs: {parameters: {pipelinechannel--gpus: {componentInputParameter: pipelinechannel--gpus},
              pipelinechannel--groups: {componentInputParameter: pipelinechannel--groups}}}, taskInfo: {name: on-gpus},
          triggerPolicy: {condition: 'int(inputs.parameter_values[''pipelinechannel--gpus'']) > 0'}}
        condition-4: {componentRef: {name: comp-condition-4}, inputs: {parameters: {pipelinechannel--gpus: {componentInputParameter: pipelinechannel--gpus},
              pipelinechannel--groups: {componentInputParameter: pipelinechannel--groups}}}, taskInfo: {name: on-cpus},
          triggerPolicy: {condition: '!(int(inputs.parameter_values[''pipelinechannel--gpus'']) > 0)'}}
  comp-evaluate-model: {executorLabel: exec-evaluate-model}
  comp-fetch-sectors: {executorLabel: exec-fetch-sectors}
  comp-for-loop-1:
    dag:
      tasks:
        training-views-shard: {componentRef: {name: comp-training-views-shard}, retryPolicy: {backoffDuration: 10s, backoffFactor: 2.0,
            backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {name: training-views-shard}}
  comp-for-loop-2:
    dag:
      tasks:
        simulate-shard: {componentRef: {name: comp-simulate-shard}, retryPolicy: {backoffDuration: 10s, backoffFactor: 2.0,
            backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {name: simulate-shard}}
  comp-for-loop-2-2:
    dag:
      tasks:
        train-members: {componentRef: {name: comp-train-members}, inputs: {parameters: {pipelinechannel--gpus: {componentInputParameter: pipelinechannel--gpus}}},
          retryPolicy: {backoffDuration: 10s, backoffFactor: 2.0, backoffMaxDuration: 3600s, maxRetryCount: 8}, taskInfo: {
            name: train-members}}
  comp-for-loop-5:
    dag:
      tasks:
        train-members-2: {componentRef: {name: comp-train-members-2}, retryPolicy: {backoffDuration: 10s, backoffFactor: 2.0,
            backoffMaxDuration: 3600s, maxRetryCount: 8}, taskInfo: {name: train-members-2}}
  comp-make-views:
    dag:
      tasks:
        for-loop-1: {componentRef: {name: comp-for-loop-1}, inputs: {parameters: {pipelinechannel--shards: {componentInputParameter: shards}}},
          parameterIterator: {itemInput: pipelinechannel--shards-loop-item, items: {inputParameter: pipelinechannel--shards}},
          taskInfo: {name: each-shard}}
  comp-plan-simulations: {executorLabel: exec-plan-simulations}
  comp-register-model: {executorLabel: exec-register-model}
  comp-simulate:
    dag:
      tasks:
        condition-1: {componentRef: {name: comp-condition-1}, inputs: {parameters: {pipelinechannel--count: {componentInputParameter: count},
              pipelinechannel--shards: {componentInputParameter: shards}}}, taskInfo: {name: stars-are-asked-for}, triggerPolicy: {
            condition: 'int(inputs.parameter_values[''pipelinechannel--count'']) > 0'}}
  comp-simulate-shard: {executorLabel: exec-simulate-shard}
  comp-train-folds:
    dag:
      tasks:
        condition-branches-1: {componentRef: {name: comp-condition-branches-1}, inputs: {parameters: {pipelinechannel--gpus: {
                componentInputParameter: gpus}, pipelinechannel--groups: {componentInputParameter: groups}}}, taskInfo: {
            name: condition-branches-1}}
  comp-train-members: {executorLabel: exec-train-members}
  comp-train-members-2: {executorLabel: exec-train-members-2}
  comp-training-views-shard: {executorLabel: exec-training-views-shard}
deploymentSpec:
  executors:
    exec-assemble-examples: {container: {args: [assemble_examples], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-begin-training: {container: {args: [begin_training], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-build-model: {container: {args: [build_model], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-evaluate-model: {container: {args: [evaluate_model], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-fetch-sectors: {container: {args: [fetch_sectors], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-plan-simulations: {container: {args: [plan_simulations], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-register-model: {container: {args: [register_model], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-simulate-shard: {container: {args: [simulate_shard], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-train-members: {container: {args: [train_members], image: 'localhost/tessvet:0.1.0-cuda', resources: {accelerator: {
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--gpus'']}}', resourceType: nvidia.com/gpu, type: nvidia.com/gpu}}}}
    exec-train-members-2: {container: {args: [train_members], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-training-views-shard: {container: {args: [training_views_shard], image: 'localhost/tessvet:0.1.0', resources: {}}}
root:
  dag:
    tasks:
      assemble-examples: {componentRef: {name: comp-assemble-examples}, dependentTasks: [begin-training, make-views],
        retryPolicy: {backoffDuration: 10s, backoffFactor: 2.0, backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {
          name: assemble-examples}}
      begin-training: {componentRef: {name: comp-begin-training}, dependentTasks: [fetch-sectors, plan-simulations, simulate],
        retryPolicy: {backoffDuration: 10s, backoffFactor: 2.0, backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {
          name: begin-training}}
      build-model: {componentRef: {name: comp-build-model}, dependentTasks: [begin-training, train-folds], retryPolicy: {
          backoffDuration: 10s, backoffFactor: 2.0, backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {name: build-model}}
      evaluate-model: {componentRef: {name: comp-evaluate-model}, dependentTasks: [begin-training, build-model], retryPolicy: {
          backoffDuration: 10s, backoffFactor: 2.0, backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {name: evaluate-model}}
      fetch-sectors: {componentRef: {name: comp-fetch-sectors}, retryPolicy: {backoffDuration: 10s, backoffFactor: 2.0,
          backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {name: fetch-sectors}}
      make-views: {componentRef: {name: comp-make-views}, dependentTasks: [begin-training], inputs: {parameters: {shards: {
              taskOutputParameter: {outputParameterKey: shards, producerTask: begin-training}}}}, taskInfo: {name: make-views}}
      plan-simulations: {componentRef: {name: comp-plan-simulations}, dependentTasks: [fetch-sectors], retryPolicy: {
          backoffDuration: 10s, backoffFactor: 2.0, backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {name: plan-simulations}}
      register-model: {componentRef: {name: comp-register-model}, dependentTasks: [begin-training, evaluate-model], retryPolicy: {
          backoffDuration: 10s, backoffFactor: 2.0, backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {name: register-model}}
      simulate: {componentRef: {name: comp-simulate}, dependentTasks: [plan-simulations], inputs: {parameters: {count: {
              taskOutputParameter: {outputParameterKey: count, producerTask: plan-simulations}}, shards: {taskOutputParameter: {
                outputParameterKey: shards, producerTask: plan-simulations}}}}, taskInfo: {name: simulate}}
      train-folds: {componentRef: {name: comp-train-folds}, dependentTasks: [assemble-examples, begin-training], inputs: {
          parameters: {gpus: {componentInputParameter: gpus}, groups: {taskOutputParameter: {outputParameterKey: groups,
                producerTask: assemble-examples}}}}, taskInfo: {name: train-folds}}
  inputDefinitions:
    parameters:
      data: {defaultValue: [], isOptional: true, parameterType: LIST}
      gpus: {defaultValue: 0.0, isOptional: true, parameterType: NUMBER_INTEGER}
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-begin-training: {configMapAsEnv: [{configMapName: tessvet, configMapNameParameter: {runtimeValue: {constant: tessvet}},
              keyToEnv: [{configMapKey: AWS_ENDPOINT_URL, envVar: AWS_ENDPOINT_URL}, {configMapKey: AWS_DEFAULT_REGION,
                  envVar: AWS_DEFAULT_REGION}, {configMapKey: MLFLOW_TRACKING_URI, envVar: MLFLOW_TRACKING_URI}], optional: false}],
          secretAsEnv: [{keyToEnv: [{envVar: AWS_ACCESS_KEY_ID, secretKey: AWS_ACCESS_KEY_ID}, {envVar: AWS_SECRET_ACCESS_KEY,
                  secretKey: AWS_SECRET_ACCESS_KEY}], optional: false, secretName: tessvet-s3, secretNameParameter: {
                runtimeValue: {constant: tessvet-s3}}}]}
