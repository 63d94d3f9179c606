# PIPELINE DEFINITION
# Name: tessvet-sector
# Description: Classify the TCEs of light curves, DV files and TCE tables. Contacts no archive.
# Inputs:
#    candidates: str [Default: '']
#    known: list [Default: []]
#    model: str [Default: 'models:/tessvet@champion']
#    out: str [Default: '']
#    paths: list
#    shard_count: int [Default: 4.0]
#    store: str [Default: 's3://tessvet/store']
# Outputs:
#    Output: str
components:
  comp-for-loop-1:
    dag:
      tasks:
        preprocess-shard:
          cachingOptions: {}
          componentRef:
            name: comp-preprocess-shard
          inputs:
            parameters:
              model:
                componentInputParameter: pipelinechannel--model
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
              shard_count:
                componentInputParameter: pipelinechannel--shard_count
              store:
                componentInputParameter: pipelinechannel--store
              work:
                componentInputParameter: pipelinechannel--work
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
            maxRetryCount: 2
          taskInfo:
            name: preprocess-shard
    inputDefinitions:
      parameters:
        pipelinechannel--model:
          parameterType: STRING
        pipelinechannel--shard_count:
          parameterType: NUMBER_INTEGER
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--shards-loop-item:
          parameterType: STRING
        pipelinechannel--store:
          parameterType: STRING
        pipelinechannel--work:
          parameterType: STRING
  comp-make-views:
    dag:
      tasks:
        for-loop-1:
          componentRef:
            name: comp-for-loop-1
          inputs:
            parameters:
              pipelinechannel--model:
                componentInputParameter: model
              pipelinechannel--shard_count:
                componentInputParameter: shard_count
              pipelinechannel--shards:
                componentInputParameter: shards
              pipelinechannel--store:
                componentInputParameter: store
              pipelinechannel--work:
                componentInputParameter: work
          parameterIterator:
            itemInput: pipelinechannel--shards-loop-item
            items:
              inputParameter: pipelinechannel--shards
          taskInfo:
            name: each-shard
    inputDefinitions:
      parameters:
        model:
          parameterType: STRING
        shard_count:
          parameterType: NUMBER_INTEGER
        shards:
          parameterType: LIST
        store:
          parameterType: STRING
        work:
          parameterType: STRING
  comp-plan-sector:
    executorLabel: exec-plan-sector
    inputDefinitions:
      parameters:
        candidates:
          parameterType: STRING
        known:
          parameterType: LIST
        model:
          parameterType: STRING
        out:
          parameterType: STRING
        paths:
          parameterType: LIST
        shard_count:
          parameterType: NUMBER_INTEGER
        store:
          parameterType: STRING
    outputDefinitions:
      parameters:
        model:
          parameterType: STRING
        out:
          parameterType: STRING
        shards:
          parameterType: LIST
        work:
          parameterType: STRING
  comp-preprocess-shard:
    executorLabel: exec-preprocess-shard
    inputDefinitions:
      parameters:
        model:
          parameterType: STRING
        shard:
          parameterType: STRING
        shard_count:
          parameterType: NUMBER_INTEGER
        store:
          parameterType: STRING
        work:
          parameterType: STRING
  comp-write-catalogue:
    executorLabel: exec-write-catalogue
    inputDefinitions:
      parameters:
        known:
          parameterType: LIST
        model:
          parameterType: STRING
        out:
          parameterType: STRING
        shard_count:
          parameterType: NUMBER_INTEGER
        store:
          parameterType: STRING
        work:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        counts:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
        report:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
      parameters:
        Output:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-plan-sector:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - plan_sector
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef plan_sector(\n    store: str, paths: list[str], candidates: str,\
          \ known: list[str], out: str, model: str, shard_count: int\n) -> NamedTuple(\"\
          Planned\", work=str, out=str, model=str, shards=list[str]):  # type: ignore[valid-type]\n\
          \    \"\"\"List the files, read the tables, and pin the model.\"\"\"\n \
          \   from tessvet.stages.classify.pipeline_steps import begin_sector\n\n\
          \    return begin_sector(store, paths, candidates=candidates, known=known,\
          \ out=out, model=model, shard_count=shard_count)\n\n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
    exec-preprocess-shard:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - preprocess_shard
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef preprocess_shard(store: str, work: str, shard: str, shard_count:\
          \ int, model: str) -> None:\n    \"\"\"Make the views of one shard's stars.\"\
          \"\"\n    from tessvet.stages.classify import shards\n\n    shards.preprocess_shard(work,\
          \ int(shard), shard_count, model=model, store=store)\n\n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 0.5
          memoryLimit: 4.294967296
          memoryRequest: 1.073741824
          resourceCpuLimit: '2'
          resourceCpuRequest: 500m
          resourceMemoryLimit: 4Gi
          resourceMemoryRequest: 1Gi
    exec-write-catalogue:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - write_catalogue
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef write_catalogue(\n    store: str,\n    work: str,\n    shard_count:\
          \ int,\n    out: str,\n    model: str,\n    known: list[str],\n    report:\
          \ Output[HTML],\n    counts: Output[Metrics],\n) -> str:\n    \"\"\"Score\
          \ every TCE and write the catalogue. Returns its folder.\"\"\"\n    from\
          \ pathlib import Path\n\n    from tessvet import storage\n    from tessvet.stages.classify.pipeline_steps\
          \ import finish_sector\n\n    summary = finish_sector(store, work, known=known,\
          \ out=out, model=model, shard_count=shard_count)\n    Path(report.path).write_bytes(storage.read_bytes(storage.join(out,\
          \ \"report.html\")))\n    for name in (\"tces\", \"likely_planets\", \"\
          new_candidates\", \"unreadable\"):\n        counts.log_metric(name, getattr(summary,\
          \ name))\n    return out\n\n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
pipelineInfo:
  description: Classify the TCEs of light curves, DV files and TCE tables. Contacts
    no archive.
  name: tessvet-sector
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: write-catalogue
    tasks:
      make-views:
        cachingOptions: {}
        componentRef:
          name: comp-make-views
        dependentTasks:
        - plan-sector
        inputs:
          parameters:
            model:
              taskOutputParameter:
                outputParameterKey: model
                producerTask: plan-sector
            shard_count:
              componentInputParameter: shard_count
            shards:
              taskOutputParameter:
                outputParameterKey: shards
                producerTask: plan-sector
            store:
              componentInputParameter: store
            work:
              taskOutputParameter:
                outputParameterKey: work
                producerTask: plan-sector
        taskInfo:
          name: make-views
      plan-sector:
        cachingOptions: {}
        componentRef:
          name: comp-plan-sector
        inputs:
          parameters:
            candidates:
              componentInputParameter: candidates
            known:
              componentInputParameter: known
            model:
              componentInputParameter: model
            out:
              componentInputParameter: out
            paths:
              componentInputParameter: paths
            shard_count:
              componentInputParameter: shard_count
            store:
              componentInputParameter: store
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: plan-sector
      write-catalogue:
        cachingOptions: {}
        componentRef:
          name: comp-write-catalogue
        dependentTasks:
        - make-views
        - plan-sector
        inputs:
          parameters:
            known:
              componentInputParameter: known
            model:
              taskOutputParameter:
                outputParameterKey: model
                producerTask: plan-sector
            out:
              taskOutputParameter:
                outputParameterKey: out
                producerTask: plan-sector
            shard_count:
              componentInputParameter: shard_count
            store:
              componentInputParameter: store
            work:
              taskOutputParameter:
                outputParameterKey: work
                producerTask: plan-sector
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: write-catalogue
  inputDefinitions:
    parameters:
      candidates:
        defaultValue: ''
        description: 'A CSV of your own signals to score instead of TCEs: tic_id,
          period_days, epoch_btjd, duration_hours.'
        isOptional: true
        parameterType: STRING
      known:
        defaultValue: []
        description: TOI, community-candidate or eclipsing-binary lists to match against.
        isOptional: true
        parameterType: LIST
      model:
        defaultValue: models:/tessvet@champion
        description: A models:/ URI, an s3:// folder or "bundled". An alias is resolved
          once a run.
        isOptional: true
        parameterType: STRING
      out:
        defaultValue: ''
        description: The catalogue's folder. Empty for a new one below classified/
          in the store.
        isOptional: true
        parameterType: STRING
      paths:
        description: Folders or files, as in ["s3://tessvet/my-sector"].
        parameterType: LIST
      shard_count:
        defaultValue: 4.0
        description: Pods that share the work, from 1 to 64. The result does not depend
          on it.
        isOptional: true
        parameterType: NUMBER_INTEGER
      store:
        defaultValue: s3://tessvet/store
        description: The s3:// prefix for work files. Keys come from the cluster's
          secret; never type one here.
        isOptional: true
        parameterType: STRING
  outputDefinitions:
    parameters:
      Output:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-plan-sector:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-preprocess-shard:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-write-catalogue:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
