# The graph of tessvet-update in release 0.1.0, without its commands and the values that do not steer it.
components:
  comp-begin-update: {executorLabel: exec-begin-update}
  comp-condition-1:
    dag:
      tasks:
        for-loop-2: {componentRef: {name: comp-for-loop-2}, inputs: {parameters: {pipelinechannel--due_count: {componentInputParameter: pipelinechannel--due_count},
              pipelinechannel--fetch_shards: {componentInputParameter: pipelinechannel--fetch_shards}}}, parameterIterator: {
            itemInput: pipelinechannel--fetch_shards-loop-item, items: {inputParameter: pipelinechannel--fetch_shards}},
          taskInfo: {name: each-fetch-shard}}
        for-loop-3: {componentRef: {name: comp-for-loop-3}, dependentTasks: [plan-update], inputs: {parameters: {pipelinechannel--due_count: {
                componentInputParameter: pipelinechannel--due_count}, pipelinechannel--shards: {componentInputParameter: pipelinechannel--shards}}},
          parameterIterator: {itemInput: pipelinechannel--shards-loop-item, items: {inputParameter: pipelinechannel--shards}},
          taskInfo: {name: each-shard}}
        plan-update: {componentRef: {name: comp-plan-update}, dependentTasks: [for-loop-2], retryPolicy: {backoffDuration: 10s,
            backoffFactor: 2.0, backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {name: plan-update}}
  comp-condition-1-2:
    dag:
      tasks:
        fail: {componentRef: {name: comp-fail}, retryPolicy: {backoffDuration: 10s, backoffFactor: 2.0, backoffMaxDuration: 3600s},
          taskInfo: {name: fail}}
  comp-fail: {executorLabel: exec-fail}
  comp-fail-if-a-search-run-did:
    dag:
      tasks:
        condition-1: {componentRef: {name: comp-condition-1-2}, inputs: {parameters: {pipelinechannel--outcome: {componentInputParameter: outcome}}},
          taskInfo: {name: a-search-run-failed}, triggerPolicy: {condition: 'inputs.parameter_values[''pipelinechannel--outcome'']
              == ''failed'''}}
  comp-fetch-and-preprocess:
    dag:
      tasks:
        condition-1: {componentRef: {name: comp-condition-1}, inputs: {parameters: {pipelinechannel--due_count: {componentInputParameter: due_count},
              pipelinechannel--fetch_shards: {componentInputParameter: fetch_shards}, pipelinechannel--shards: {componentInputParameter: shards}}},
          taskInfo: {name: something-is-due}, triggerPolicy: {condition: 'int(inputs.parameter_values[''pipelinechannel--due_count''])
              > 0'}}
  comp-fetch-shard: {executorLabel: exec-fetch-shard}
  comp-finish-update: {executorLabel: exec-finish-update}
  comp-for-loop-2:
    dag:
      tasks:
        fetch-shard: {componentRef: {name: comp-fetch-shard}, retryPolicy: {backoffDuration: 10s, backoffFactor: 2.0,
            backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {name: fetch-shard}}
  comp-for-loop-3:
    dag:
      tasks:
        preprocess-update-shard: {componentRef: {name: comp-preprocess-update-shard}, retryPolicy: {backoffDuration: 10s,
            backoffFactor: 2.0, backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {name: preprocess-update-shard}}
  comp-plan-update: {executorLabel: exec-plan-update}
  comp-preprocess-update-shard: {executorLabel: exec-preprocess-update-shard}
deploymentSpec:
  executors:
    exec-begin-update: {container: {args: [begin_update], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-fail: {container: {args: [fail], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-fetch-shard: {container: {args: [fetch_shard], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-finish-update: {container: {args: [finish_update], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-plan-update: {container: {args: [plan_update], image: 'localhost/tessvet:0.1.0', resources: {}}}
    exec-preprocess-update-shard: {container: {args: [preprocess_update_shard], image: 'localhost/tessvet:0.1.0', resources: {}}}
root:
  dag:
    tasks:
      begin-update: {componentRef: {name: comp-begin-update}, retryPolicy: {backoffDuration: 10s, backoffFactor: 2.0,
          backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {name: begin-update}}
      fail-if-a-search-run-did: {componentRef: {name: comp-fail-if-a-search-run-did}, dependentTasks: [finish-update],
        inputs: {parameters: {outcome: {taskOutputParameter: {outputParameterKey: outcome, producerTask: finish-update}}}},
        taskInfo: {name: fail-if-a-search-run-did}}
      fetch-and-preprocess: {componentRef: {name: comp-fetch-and-preprocess}, dependentTasks: [begin-update], inputs: {
          parameters: {due_count: {taskOutputParameter: {outputParameterKey: due_count, producerTask: begin-update}},
            fetch_shards: {taskOutputParameter: {outputParameterKey: fetch_shards, producerTask: begin-update}}, shards: {
              taskOutputParameter: {outputParameterKey: shards, producerTask: begin-update}}}}, taskInfo: {name: fetch-and-preprocess}}
      finish-update: {componentRef: {name: comp-finish-update}, dependentTasks: [begin-update, fetch-and-preprocess],
        retryPolicy: {backoffDuration: 10s, backoffFactor: 2.0, backoffMaxDuration: 3600s, maxRetryCount: 2}, taskInfo: {
          name: finish-update}}
  inputDefinitions:
    parameters: {}
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-begin-update: {configMapAsEnv: [{configMapName: tessvet, configMapNameParameter: {runtimeValue: {constant: tessvet}},
              keyToEnv: [{configMapKey: AWS_ENDPOINT_URL, envVar: AWS_ENDPOINT_URL}, {configMapKey: AWS_DEFAULT_REGION,
                  envVar: AWS_DEFAULT_REGION}, {configMapKey: MLFLOW_TRACKING_URI, envVar: MLFLOW_TRACKING_URI}], optional: false}],
          secretAsEnv: [{keyToEnv: [{envVar: AWS_ACCESS_KEY_ID, secretKey: AWS_ACCESS_KEY_ID}, {envVar: AWS_SECRET_ACCESS_KEY,
                  secretKey: AWS_SECRET_ACCESS_KEY}], optional: false, secretName: tessvet-s3, secretNameParameter: {
                runtimeValue: {constant: tessvet-s3}}}]}
